"""The Portuguese tokens that treebanks write as two words, such as `do` for `de o`."""

import re

Parts = list[tuple[str, int]]
"""A token's words, each with the number of the token's characters that come after it."""

_ARTICLES = ("o", "a", "os", "as")
_AFTER_DE_OR_EM = """
    o a os as  um uma uns umas  ele ela eles elas  isto isso aquilo  outro outra outros outras
    este esta estes estas  esse essa esses essas  aquele aquela aqueles aquelas  algum alguma alguns algumas
"""
_CONTRACTIONS = {
    **{f"d{word}": ("de", word) for word in [*_AFTER_DE_OR_EM.split(), "aí", "ali", "aqui"]},
    **{f"n{word}": ("em", word) for word in _AFTER_DE_OR_EM.split()},
    **{f"pel{word}": ("por", word) for word in _ARTICLES},
    **{f"a{word}": ("a", word) for word in ("o", "os")},
    **{
        f"à{word[1:]}": ("a", word)
        for word in ("a", "as", "aquele", "aquela", "aqueles", "aquelas", "aquilo")
    },
}
_VERB_AND_PRONOUN = re.compile(r"([^\W\d_]{2,})-(se|me|te|vos|lhes?|[ln]?[oa]s?)", re.IGNORECASE)


def words_of_token(token: str) -> Parts:
    """The words of a contraction, or of a verb with its pronoun. Any other token is one word.

    The pronoun `nos` is taken for `em os`, which is about six times as common.
    """
    if found := _VERB_AND_PRONOUN.fullmatch(token):
        return [(found[1], len(found[2])), (found[2], 0)]
    if token.lower() not in _CONTRACTIONS:
        return [(token, 0)]
    first, second = _CONTRACTIONS[token.lower()]
    if token.isupper() and len(token) > 1:
        first, second = first.upper(), second.upper()
    elif token[0].isupper():
        first = first.capitalize()
    # In `à`, one letter spells both words, and the first takes it.
    return [(first, min(len(second), len(token) - 1)), (second, 0)]
