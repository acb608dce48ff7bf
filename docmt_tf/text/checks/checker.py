"""All checks, as one function of the graph."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.documents import Problem
from docmt_tf.languages.record import language_of
from docmt_tf.text import address, terms
from docmt_tf.text.checks import extent, repetition
from docmt_tf.text.checks.copies import LanguagePair
from docmt_tf.text.checks.numbers import has_other_numbers
from docmt_tf.text.protection import Protected
from docmt_tf.text.tracing import traced_once
from docmt_tf.text.verbatim import STAND_IN
from docmt_tf.text.word_keys import Words, occurrences

# What each takes off a hypothesis's rank, which is a log-probability for each token.
_COSTS = {
    Problem.LOOP: 8.0,
    Problem.COPY: 6.0,
    Problem.TERM: 5.0,
    Problem.CUT_OFF: 4.0,
    Problem.LENGTH: 3.0,
    Problem.NUMBER: 2.0,
    Problem.PLACEHOLDER: 2.0,
    Problem.FORMALITY: 2.0,
}
_QUOTATION = r'[^"“„«]*(?:["“„«]([^"“”»]*)["“”»]?)?'


def cost_of(problems: tf.Tensor) -> tf.Tensor:
    """[..., kinds] to [...]."""
    return tf.reduce_sum(tf.where(problems, [_COSTS[kind] for kind in Problem], 0.0), -1)


def is_unfit(problems: tf.Tensor) -> tf.Tensor:
    """Whether a translation [N, kinds] must not be context. A user may have chosen its words."""
    spreads = [kind not in (Problem.TERM, Problem.FORMALITY) for kind in Problem]
    return tf.reduce_any(problems & spreads, 1)


class Checker(NamedTuple):
    languages: tuple[str | None, str | None]
    vocabulary: Vocabulary
    protected: Protected  # The lines whose sentences are checked.

    def __call__(
        self, sources: tf.Tensor, targets: tf.Tensor, line: tf.Tensor, form: tf.Tensor | None = None
    ) -> tf.Tensor:
        """Sentences as the model reads and writes them, and the `line` of each: [N, kinds].

        `form` is 1 where a translation must be formal, and -1 where it must be informal.
        """
        return self._problems(sources, targets, line, tf.zeros_like(line) if form is None else form)

    @traced_once
    def _problems(
        self, marked: tf.Tensor, targets: tf.Tensor, line: tf.Tensor, form: tf.Tensor
    ) -> tf.Tensor:
        languages, vocabulary = self.languages, self.vocabulary
        sources, wanted = terms.without_marks(marked), terms.terms_of(marked)
        source, target = Words.of(sources), Words.of(targets)
        row, rows = ragged.rows_of(wanted), tf.size(sources)
        in_terms = Words.of(ragged.join(wanted.flat_values, row, rows))
        is_placed = terms.are_placed(wanted.flat_values, tf.gather(targets, row))
        is_formal, is_informal = address.forms_of(sources, targets, languages)
        tokens = vocabulary.source.ragged(sources), vocabulary.target.ragged(targets)
        language = language_of(languages[1])
        found = {
            Problem.LOOP: repetition.loops_in_words(source, target, language)
            | repetition.loops_in_tokens(*tokens),
            Problem.COPY: LanguagePair(languages).is_copied(source, target.without(in_terms))
            | (self._copies_a_quotation(source, targets) & (marked == sources)),
            Problem.CUT_OFF: extent.is_cut_off(sources, targets, language),
            Problem.LENGTH: extent.has_odd_length(sources, targets, languages),
            Problem.NUMBER: has_other_numbers(sources, targets, languages),
            Problem.PLACEHOLDER: self._misplaces_stand_ins(source, target, line),
            Problem.TERM: ragged.count(~is_placed, row, rows) > 0,
            Problem.FORMALITY: (is_formal & (form < 0)) | (is_informal & (form > 0)),
        }
        return tf.stack([found[kind] for kind in Problem], 1)

    def _copies_a_quotation(self, source: Words, targets: tf.Tensor) -> tf.Tensor:
        """Speech has one capital, or an end. A word, a term or a title may be meant to stay."""
        text = tf.strings.regex_replace(targets, _QUOTATION, r"\1 ")
        quoted, has_end = Words.of(text), tf.strings.regex_full_match(text, r".*[!?] *")
        is_speech = has_end | (quoted.count(quoted.match(r"\p{Lu}.*")) == 1)
        is_copied = LanguagePair(self.languages).is_copied(source, quoted)
        return is_speech & (quoted.lengths() > 1) & is_copied

    def _misplaces_stand_ins(self, source: Words, target: Words, line: tf.Tensor) -> tf.Tensor:
        """Each must stand once. One that was made up or doubled took the place of some word."""
        given, written = source.match(STAND_IN), target.match(STAND_IN)
        is_lost = given & (occurrences(source.key, ragged.where(written, target.key)) == 0)
        span = self.protected.span_of(target.text, tf.gather(line, target.row))
        span, row = (ragged.where(span >= 0, x) for x in (span, target.row))
        differ = (source.count(is_lost) > 0) | (source.count(given) != target.count(written))
        return differ | self.protected.markup.is_crossed(span, row, target.rows)
