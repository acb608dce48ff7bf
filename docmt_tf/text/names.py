"""Marks the words that an English document uses as names, so that they stay as they are."""

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.languages.english_names import DETERMINER, EVIDENCE, EVIDENCE_GROUPS, NO_NAMES, OBJECT
from docmt_tf.text import verbatim
from docmt_tf.text.terms import EXACT, MARKED, OPEN, Entries
from docmt_tf.text.word_keys import CODES, keys_of, occurrences

_CUT = "\x07"
_OPENS_A_SENTENCE = r"""(?:|.*[.!?:] )["“'‘(–—-]* ?"""
# After "Hope", "Will" or "Mark" at the start of a sentence, these make a verb of it.
_OBJECT = rf" (?:$|{OBJECT}\b.*)"
_PREDICATE = r"[^ ].*| (?:is|was|has|had|said|says|and|[a-z]+ed)\b.*"
_MONTH = "April|May|June|August"

match = tf.strings.regex_full_match


def find_names(lines: tf.Tensor, owner: tf.Tensor, given: Entries) -> tf.Tensor:
    """A key for each name that the lines of an owner show, or that it was `given`."""
    groups = "".join(rf"\{number + 1}" for number in range(EVIDENCE_GROUPS))
    parts = ragged.split(tf.strings.regex_replace(lines, EVIDENCE, _CUT + groups + _CUT), _CUT)
    is_name = (ragged.positions(parts) % 2 == 1) & ~match(
        parts.flat_values, "|".join(sorted(NO_NAMES))
    )
    found = _keys(parts.flat_values, tf.gather(owner, ragged.rows_of(parts)))
    return tf.concat([ragged.where(is_name, found), _keys(given.source, given.owner)], 0)


def mark_names(lines: tf.Tensor, owner: tf.Tensor, names: tf.Tensor) -> tf.Tensor:
    tokens = ragged.split_around(lines, rf"{MARKED}|{verbatim.SPAN}|\b\p{{Lu}}[\pL\pM\pN]*")
    text, line, position = tokens.flat_values, ragged.rows_of(tokens), ragged.positions(tokens)
    before, after = tf.roll(text, 1, 0), tf.roll(text, -1, 0)
    # The token before may be a capital "The".
    lead = tf.where(position > 1, tf.roll(text, 2, 0), "") + before
    is_verb = match(lead, _OPENS_A_SENTENCE) & match(after, _OBJECT)
    is_verb &= (after != " ") | (tf.roll(text, -2, 0) == "I")
    asks = match(text, "Will|May") & match(tf.gather(lines, line), r".*\?.*")
    is_verb |= asks & match(lead, _OPENS_A_SENTENCE) & ~match(after, _PREDICATE)
    is_date = match(text, _MONTH) & match(
        before + _CUT + after,
        rf".*(?:\b(?:in|of|until|since|last|next)|\d\w*) {_CUT}.*|.*{_CUT} \d.*",
    )
    is_name = (position % 2 == 1) & (occurrences(_keys(text, tf.gather(owner, line)), names) > 0)
    is_name &= ~(is_verb | is_date | match(lead, rf"(?:.*\PL)?{DETERMINER} "))
    return ragged.join(tf.where(is_name, OPEN + text + EXACT, text), line, tf.size(lines))


def _keys(words: tf.Tensor, owner: tf.Tensor) -> tf.Tensor:
    return keys_of(tf.strings.to_hash_bucket_fast(words, CODES), owner)
