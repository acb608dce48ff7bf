"""Marks the words that a document uses as names or keywords, so that they stay as they are."""

import regex
import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.vocabulary import Tokenizer
from docmt_tf.languages.record import Names, any_of
from docmt_tf.text import verbatim
from docmt_tf.text.lines import LABEL_REMARK, LABEL_TIME
from docmt_tf.text.rewriting.casing import usual_case
from docmt_tf.text.spans import JOINT, Spans
from docmt_tf.text.terms import EXACT, MARKED, OPEN, SPACE, Entries
from docmt_tf.text.word_keys import CODES, keys_of, occurrences

_OPENS_A_SENTENCE = r"""(?:|.*[.!?:] )["“'‘(–—-]* ?"""
_CAPITALS = r"\p{Lu}{2,}(?: \p{Lu}{2,})*\b"
_PART_OF_NAME = r"(?:\p{Lu}['’])?\p{Lu}[\p{Lu}\pM.-]*"

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


def find_names(lines: tf.Tensor, owner: tf.Tensor, given: Entries, rules: Names) -> tf.Tensor:
    """A key for each name that the lines of an owner show, or that it was `given`."""
    groups = "".join(rf"\{number + 1}" for number in range(regex.compile(rules.evidence).groups))
    spans = Spans.around(lines, rules.evidence, groups)
    is_name = spans.is_match & ~match(spans.text, any_of(rules.never))
    found = _keys(spans.text, spans.of_rows(owner))
    return tf.concat([ragged.where(is_name, found), _keys(given.source, given.owner)], 0)


def mark_names(lines: tf.Tensor, owner: tf.Tensor, names: tf.Tensor, rules: Names) -> tf.Tensor:
    spans = Spans.around(lines, rf"{MARKED}|{verbatim.SPAN}|\b(?:{_CAPITALS}|\p{{Lu}}[\pL\pM\pN]*)")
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
    is_keyword = match(text, _CAPITALS) & match(
        lead + JOINT + after, "|".join(f"(?:{a}){JOINT}(?:{b})" for a, b in rules.around_keyword)
    )
    return spans.replaced(is_name | is_keyword, _staying(text)).joined()


def mark_speakers(lines: tf.Tensor, rules: Names, tokenizer: Tokenizer) -> tf.Tensor:
    """The name in a label in capitals, such as "PETER FIELD:" or "OFFICER BAKER (ON RADIO):"."""
    role = any_of(rules.roles)
    label = (
        rf"^({LABEL_TIME}(?:{role}\.? )*)({_PART_OF_NAME}(?: {_PART_OF_NAME}){{0,2}}?)"
        rf"((?: {rules.whereabouts} \P{{Ll}}*?| #?[0-9]+)?{LABEL_REMARK} ?: .*)|.*"
    )
    lead, name, rest = (replace(lines, label, rf"\{group}", False) for group in (1, 2, 3))
    ends = tf.concat([replace(name, " .*", ""), replace(name, ".* ", "")], 0)
    facts = (*usual_case(ends, tokenizer), match(ends, f"(?i){any_of(rules.also_words)}"))
    is_proper, is_ordinary, is_listed = (tf.split(fact, 2) for fact in facts)  # First and last.
    # "ROSE OKAFOR" and "MARK FIELD", but not "ROSE GARDEN".
    is_name = is_proper[0] | (is_listed[0] & (is_listed[1] | ~is_ordinary[1]))
    is_name &= ~match(lead + name, f"(?i){any_of(rules.other_labels)}")
    is_name &= ~match(name, rf"(?i)(?:.* )?{any_of(rules.never | rules.roles)}(?: .*)?")
    return tf.where(is_name & (name != ""), lead + _staying(name) + rest, lines)


def _staying(words: tf.Tensor) -> tf.Tensor:
    return OPEN + replace(words, " ", SPACE) + EXACT


def _keys(words: tf.Tensor, owner: tf.Tensor) -> tf.Tensor:
    return keys_of(tf.strings.to_hash_bucket_fast(words, CODES), owner)
