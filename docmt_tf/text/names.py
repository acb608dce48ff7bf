"""Marks the words that a document uses as names, so that they stay as they are."""

import regex
import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.languages.record import Names, any_of
from docmt_tf.text import verbatim
from docmt_tf.text.spans import JOINT, Spans
from docmt_tf.text.terms import EXACT, MARKED, OPEN, Entries
from docmt_tf.text.word_keys import CODES, keys_of, occurrences

_OPENS_A_SENTENCE = r"""(?:|.*[.!?:] )["“'‘(–—-]* ?"""

match = tf.strings.regex_full_match


def find_names(lines: tf.Tensor, owner: tf.Tensor, given: Entries, rules: Names) -> tf.Tensor:
    """A key for each name that the lines of an owner show, or that it was `given`."""
    groups = "".join(rf"\{number + 1}" for number in range(regex.compile(rules.evidence).groups))
    spans = Spans.around(lines, rules.evidence, groups)
    is_name = spans.is_match & ~match(spans.text, any_of(rules.never))
    found = _keys(spans.text, spans.of_rows(owner))
    return tf.concat([ragged.where(is_name, found), _keys(given.source, given.owner)], 0)


def mark_names(lines: tf.Tensor, owner: tf.Tensor, names: tf.Tensor, rules: Names) -> tf.Tensor:
    spans = Spans.around(lines, rf"{MARKED}|{verbatim.SPAN}|\b\p{{Lu}}[\pL\pM\pN]*")
    text, after = spans.text, spans.after()
    lead = tf.where(spans.position > 1, spans.before(2), "") + spans.before()  # It may be "The".
    # "Hope you come", "Hope I win" and "Will Ann come?"
    has_object = match(after, rf" {rules.object}\b.*")
    has_object |= (after == " ") & match(spans.after(2), rules.object)
    asks = match(text, rules.asking_verbs) & match(spans.of_rows(lines), r".*\?.*")
    asks &= ~match(after, rf"[^ ].*| {rules.predicate}\b.*")
    is_verb = match(lead, _OPENS_A_SENTENCE) & (has_object | asks)
    is_date = match(text, rules.months) & match(
        spans.before() + JOINT + after,
        rf".*(?:\b{rules.before_a_month}|\d\w*) {JOINT}.*|.*{JOINT} \d.*",
    )
    is_name = spans.is_match & (occurrences(_keys(text, spans.of_rows(owner)), names) > 0)
    is_name &= ~(is_verb | is_date | match(lead, rf"(?:.*\PL)?{rules.determiner} "))
    return spans.replaced(is_name, OPEN + text + EXACT).joined()


def _keys(words: tf.Tensor, owner: tf.Tensor) -> tf.Tensor:
    return keys_of(tf.strings.to_hash_bucket_fast(words, CODES), owner)
