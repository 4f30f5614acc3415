"""The int64 keys by which two mentions are compared. 0 is unknown."""

import re

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.corpus.mentions import flagged
from esl_lab.tasks.documents.profiles import NAME, PRONOUN, Profiles, first_known
from esl_lab.tasks.documents.syntax import subjects_above
from esl_lab.tasks.documents.text import hashed, keys_of, nearest, running

_WORD_IN_NAME = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_BESIDE_QUOTE = 4


def _as_bits(keys: Ints) -> Ints:
    """Two of 63 bits for each key. Their unions stand for small sets of words, with a rare false overlap."""
    first = (keys >> 8) % 63
    return (1 << first | 1 << (first + 1 + (keys >> 24) % 62) % 63) * (keys != 0)


def _dialogue_keys(mentions: Profiles) -> dict[str, Ints]:
    """Who speaks at each mention: a listed speaker, or within quotation marks the mention that says them."""
    text, starts = mentions.text, mentions.starts
    quotes, is_quoted = text.outer_quotes, text.is_quoted[starts]
    # A quotation that is only interrupted, as by `she said`, is still one turn.
    gaps = quotes.starts - np.roll(quotes.ends, 1)
    goes_on = (
        (text.sentence_starts[quotes.starts] < quotes.starts) & (gaps <= 3 * _BESIDE_QUOTE) & (gaps >= 0)
    )
    turn_of = np.concatenate(
        ([0], np.cumsum(~goes_on | (np.diff(text.documents[quotes.starts], prepend=-1) > 0)), [0])
    )
    latest = text.quote_numbers[starts]
    ends, following = np.append(0, quotes.ends)[latest], np.append(quotes.starts, text.n_tokens)[latest]
    is_after = (ends > text.bounds[mentions.documents]) & (starts - ends <= _BESIDE_QUOTE)
    is_before = following < text.sentence_ends[starts]
    speaks_turn = first_known(turn_of[latest] * is_after, turn_of[latest + 1] * is_before)
    speaks_turn *= ~is_quoted & (mentions.speaks > 0)
    sayers = np.zeros(len(turn_of) + 1, np.int64)
    sayers[speaks_turn[::-1]] = mentions.head_keys[::-1]
    sayers[0] = 0
    turns = turn_of[latest] * is_quoted

    listed = text.speakers
    names = [_WORD_IN_NAME.findall(name) for name in listed.values]
    name_bits = [np.bitwise_or.reduce(_as_bits(hashed([word.lower() for word in words]))) for words in names]
    listed_keys = keys_of(listed)
    changes = (np.diff(listed_keys, prepend=0) != 0) | (np.diff(text.documents, prepend=-1) > 0)
    changed = nearest(changes)[0][starts]
    listed_before = listed_keys[changed - 1] * (changed > text.bounds[mentions.documents])
    speakers = np.where(is_quoted, sayers[turns], listed_keys[starts])
    is_first_turn = turns <= turn_of[np.searchsorted(quotes.starts, text.bounds[mentions.documents]) + 1]
    addressees = np.where(is_quoted, sayers[turns - 1] * ~is_first_turn, listed_before)
    narrator = 1 * ~is_quoted
    return {
        "speaker": first_known(speakers, narrator),
        "addressee": addressees,
        "voice": np.select(
            [mentions.persons == 1, mentions.persons == 2], [first_known(speakers, narrator), addressees]
        ),
        "speaker_words": np.where(
            is_quoted, _as_bits(speakers), np.array(name_bits, np.int64)[listed.codes[starts]]
        ),
        "turn": turns,
        "speaks_turn": speaks_turn,
        "turn_number": running(changes)[starts + 1] + turn_of[latest],
    }


def mention_keys(mentions: Profiles) -> dict[str, Ints]:
    """For each thing that mentions are compared by, every mention's key. 0 means that it is unknown."""
    text, heads, stems = mentions.text, mentions.heads, mentions.stem_keys
    is_content, is_pronoun = ~text.is_function_word, mentions.kinds == PRONOUN
    is_name, bits = mentions.kinds == NAME, _as_bits(stems) * is_content
    # An abbreviation and what it stands for have the same bag of capitals.
    capitals = text.words.with_values(
        [word.replace(".", "") if word.isupper() else "" for word in text.words.values]
    )
    letters = np.array([hashed(list(word)).sum() * (len(word) > 1) for word in capitals.values], np.int64)
    initials = keys_of(text.words.with_values([word[:1] for word in text.words.values]))
    governors = mentions.governors
    return {
        "end": mentions.ends,
        "start": mentions.starts,
        "head": mentions.head_keys,
        "gender": mentions.genders,
        "number": mentions.numbers,
        "person": mentions.persons,
        "animacy": mentions.animacies,
        "string": mentions.sum_of(text.word_keys),
        "core": mentions.core_keys,
        "first_word": text.word_keys[mentions.starts] * ~is_pronoun,
        "possessor": text.word_keys[mentions.starts]
        * text.is_listed("possessive")[mentions.starts]
        * ~is_pronoun,
        "up_to_head": mentions.sum_of(stems * is_content, mentions.last_names + 1) * ~is_pronoun,
        "first_name": stems[mentions.first_names] * is_name,
        "prefix": hashed([word[:4] for word in text.stems.values])[text.stems.codes[heads]] * ~is_pronoun,
        "noun_head": mentions.head_keys * ~is_pronoun,
        "name_head": mentions.head_keys * is_name,
        "third_person": mentions.pronouns * (mentions.persons == 3),
        "entity_type": keys_of(mentions.entity_types),
        "letters": letters[capitals.codes[heads]],
        "initials": mentions.sum_of(initials * (text.is_capitalised & is_content))
        * (mentions.ends - mentions.starts > 1),
        "head_token": heads + 1,
        "governor": governors + 1,
        "subject": subjects_above(mentions) + 1,
        "governor_word": stems[governors] * (governors >= 0),
        "role": keys_of(mentions.roles),
        "head_word": _as_bits(stems[mentions.last_names]) * ~is_pronoun,
        "words": mentions.union_of(bits) * ~is_pronoun,
        "modifiers": mentions.union_of(bits) & ~bits[mentions.last_names]
        if text.language.head == "first"
        else mentions.union_of(bits, mentions.last_names),
        "names": mentions.union_of(bits * text.is_name),
        "numerals": mentions.union_of(bits * flagged(text.lower, lambda word: word[:1].isdigit())),
        "sentence": text.sentences[mentions.starts],
        "mention": np.arange(len(mentions)),
        "name": np.cumsum(is_name),
        "is_name": is_name,
        "one": np.ones(len(mentions)),
    } | _dialogue_keys(mentions)
