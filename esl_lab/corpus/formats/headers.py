"""The names that people give to columns, in a table's header or as the keys of JSON records."""

import re
from collections.abc import Sequence

_SPELLINGS = {
    "word": "word words tok token tokens form forms wordform word_form token_text text orth",
    "pos": "pos upos upostag pos_tag pos_tags postag postags cpostag part_of_speech",
    "xpos": "xpos xpostag",
    "lemma": "lemma lemmas",
    "chunk": "chunk chunks chunk_tag chunk_tags",
    "head": "head heads",
    "deprel": "deprel deprels",
}
_USUAL_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_ANSWER = re.compile(r"(\w+_)?(tag|label|ner|ne|iob2?|bio|entity|entities|class|target|gold|slot)s?(_\w+)?")


def plain_name(header: str) -> str:
    """A header in lower case, with `_` for spaces and punctuation, so that a template can name it."""
    return re.sub(r"\W+", "_", header.lower()).strip("_")


def usual_name(header: str) -> str:
    """What a column with this header is called: `word` for `Token`, and `ner_tags` for `NER tags`."""
    name = plain_name(header)
    return _USUAL_NAMES.get(name, name)


def is_answer_name(header: str) -> bool:
    """Whether a header such as `Tag` or `ner_tags` says that its column holds answers."""
    return usual_name(header) not in _SPELLINGS and bool(_ANSWER.fullmatch(plain_name(header)))


def is_known_name(header: str) -> bool:
    """Whether a header is a usual one for words or their annotation."""
    return usual_name(header) in _SPELLINGS or is_answer_name(header)


def column_names(headers: Sequence[str]) -> list[str]:
    """A different name for each header. Where two have one usual name, the first takes it."""
    # Beside a column of tokens, `text` holds something else.
    has_tokens = any(usual_name(header) == "word" and plain_name(header) != "text" for header in headers)
    names: list[str] = []
    for number, header in enumerate(headers, start=1):
        own = plain_name(header)
        choices = [own] if own == "text" and has_tokens else [usual_name(header), own]
        free = [name for name in choices if name and not name.isdecimal() and name not in names]
        names.append(free[0] if free else f"col{number}")
    return names
