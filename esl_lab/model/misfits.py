"""Finding the column of a corpus that is not what the model read in training, and what would mend it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from esl_lab.corpus.contents import holds_ids, is_numbered, share_of
from esl_lab.corpus.table import Corpus
from esl_lab.model.profiles import Profile, examples_of

# Fewer tokens than this may be tags, or another column's values, by chance.
_LEAST_TOKENS = 3
_LEAST_TOKENS_TO_COMPARE = 30
_LEAST_SENTENCES = 20


@dataclass(frozen=True)
class Misfit:
    name: str
    problem: str
    """Words that follow the column's name, such as "is blank"."""


def find_misfit(
    corpus: Corpus, inputs: Sequence[str], profiles: Mapping[str, Profile], numeric: Sequence[str]
) -> Misfit | None:
    """The first of the inputs that does not fit its profile. The corpus has the model's names."""
    # A few sentences with only words and known tags leave nothing to doubt, and must be tagged quickly.
    is_short = len(corpus.columns) == len(inputs) and len(corpus) < _LEAST_SENTENCES
    if is_short and all(profiles[name].knows_all_of(corpus.columns[name]) for name in inputs[1:]):
        return None
    word, words = inputs[0], corpus[inputs[0]]
    for name in inputs[1:]:
        if name not in numeric and (problem := profiles[name].misfit(corpus[name], words, corpus)):
            return Misfit(name, problem)
    if word in numeric:
        return None
    if problem := profiles[word].misfit(words, words, corpus):
        return Misfit(word, problem)
    # Words may all be new, so they are doubted only if they look like another of the model's columns.
    for name in inputs:
        if name not in numeric and _is_out_of_place(corpus, name, inputs, profiles):
            return Misfit(name, f"holds {examples_of(corpus[name])}")
    return None


def _is_out_of_place(
    corpus: Corpus, name: str, inputs: Sequence[str], profiles: Mapping[str, Profile]
) -> bool:
    column, profile = corpus[name], profiles[name]
    if corpus.n_tokens < _LEAST_TOKENS or profile.is_steady:
        return False
    is_word = name == inputs[0]
    if is_word and not profile.has_ids and _has_ids_for_words(corpus, name, profiles):
        return True
    if 2 * len(profile.known.intersection(column.values)) >= len(column.values):
        return False
    own = profile.share_known(column)
    for other, other_profile in profiles.items():
        is_tag_set = len(other_profile.values) < len(profiles[inputs[0]].values)
        if other != name and is_tag_set and own < 0.4 and other_profile.share_known(column) >= 0.9:
            return True
    # A treebank says which column is which, and there the lemmas of rare words may be better known.
    if corpus.n_tokens < _LEAST_TOKENS_TO_COMPARE or not corpus.is_plain:
        return False
    rivals = [
        corpus[other] for other in corpus.columns if other != name and not _fits(corpus, other, profiles)
    ]
    # Punctuation is its own tag, so only known values with letters speak for a rival.
    shares = (share_of(rival, lambda value: value.isalpha() and value in profile.known) for rival in rivals)
    return any(share > max(0.25, 3 * own) for share in shares)


def _has_ids_for_words(corpus: Corpus, word: str, profiles: Mapping[str, Profile]) -> bool:
    """A sentence may be all numbers, so another column must be free to hold the words, or the file long."""
    column = corpus[word]
    if not any(character.isdigit() for character in column.values[0]):
        return False
    is_first = word == next(iter(corpus.columns))
    if not ((is_first and is_numbered(corpus)) or holds_ids(column, corpus, is_leading=True)):
        return False
    is_long = len(corpus) >= _LEAST_SENTENCES and all(map(str.isdecimal, column.values))
    return is_long or any(not _fits(corpus, other, profiles) for other in corpus.columns if other != word)


def _fits(corpus: Corpus, name: str, profiles: Mapping[str, Profile]) -> bool:
    return name in profiles and profiles[name].resembles(corpus[name])


def best_places(corpus: Corpus, wanted: Sequence[str], profiles: Mapping[str, Profile]) -> dict[str, int]:
    """For each of the wanted columns that the corpus seems to have, its position. The words come first."""
    columns = list(corpus.columns.values())
    free = [at for at, column in enumerate(columns) if not holds_ids(column, corpus, is_leading=True)]
    if len(free) > 1 and free[0] == 0 and is_numbered(corpus):
        free = free[1:]
    places = {}
    # Tag sets are recognised most surely, so they choose before words and lemmas.
    for name in sorted(wanted, key=lambda name: (profiles[name].novelty, name != wanted[0])):
        shares = [profiles[name].share_known(columns[at]) for at in free]
        if not shares:
            break
        best = free[shares.index(max(shares))]
        if name == wanted[0] and max(shares) > 0:
            # Lemmas are as well known as words, and usually follow them.
            best = next(at for at, share in zip(free, shares, strict=True) if share >= 0.7 * max(shares))
        if name == wanted[0] or profiles[name].resembles(columns[best]):
            places[name] = best
            free.remove(best)
    return places
