"""The graph from strings to strings that `translate` runs and `export` saves.

Rows never affect each other, and no content makes an op fail: a server merges the requests
of different clients into one call.
"""

import dataclasses
import functools

import tensorflow as tf

from docmt_tf import limits
from docmt_tf.config import SearchConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.nests import put
from docmt_tf.data.vocabulary import normalize
from docmt_tf.graph.attempts import Attempts
from docmt_tf.graph.formality import with_settled_form, with_shown_form
from docmt_tf.graph.row_options import RowOptions
from docmt_tf.graph.rules import Job, Rules, TextResult
from docmt_tf.limits import Status
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.text import address
from docmt_tf.text.tracing import traced_once

_LINES_FOLLOWED = 30


class TextDecoder:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int = 1
    ) -> None:
        self._model = model
        self._config = config
        self._system = dataclasses.replace(model.config, search=config)
        self._alternatives = alternatives
        self._rules = Rules(
            model.vocabulary, model.config.language_pair, config.repair, config.phrasebook
        )

    def documents(self, documents: tf.Tensor, options: tf.Tensor | None = None) -> TextResult:
        """Each string is a document, one sentence a line. `row_options.py` reads `options`."""
        asked, (lines,), status = self._admit(options, documents)
        is_filled, known = normalize(lines.flat_values) != "", asked.known_targets(lines)
        if self._system.settles_formality:
            forms = address.form_of(lines.flat_values, known, self._system.language_pair)
            row = tf.where(is_filled, ragged.rows_of(lines), -1)
            most = tf.math.unsorted_segment_sum(forms, row, tf.size(documents))
            asked = with_shown_form(asked, most, asked.is_polled, self._model.vocabulary)
            # A poll that the given translations have decided needs no line prepared.
            is_filled &= ~tf.gather(asked.is_only_polled & (asked.form != 0), ragged.rows_of(lines))
        filled, known = ragged.select(lines, is_filled), ragged.where(is_filled, known)
        forces = self._config.forces(self._model.config.context)
        document = ragged.rows_of(filled)
        position = tf.range(tf.size(document)) - tf.gather(filled.row_starts(), document)
        job = Job(
            filled,
            asked,
            wanted=tf.ones_like(document, tf.bool),
            reported=tf.ones_like(document, tf.bool),
            block=position // self._config.block_size,
            opens=(position == 0) | ~tf.gather(asked.use_context, document),
        )
        result = self._translate(self._config, job, known if forces else None)
        refused = _blank_lines(tf.where(status >= int(Status.TOO_LARGE), documents, ""))

        def as_documents(texts: tf.Tensor) -> tf.Tensor:
            written = put(tf.fill(tf.shape(is_filled), ""), padded.indices(is_filled), texts)
            return _join_lines(lines.with_flat_values(written)) + refused

        return result.with_lines(as_documents)._replace(status=result.status + status)

    def next_sentence(
        self,
        source_before: tf.Tensor,
        target_before: tf.Tensor,
        source: tf.Tensor,
        source_after: tf.Tensor,
        options: tf.Tensor | None = None,
    ) -> TextResult:
        """One sentence a row. Previous sentences that come without a translation get one."""
        context, rows = self._config.window(self._model.config.context), tf.size(source)
        asked, parts, status = self._admit(
            options, source_before, target_before, source, source_after
        )
        earlier, translated, current, later = map(_without_blanks, parts)
        before, after = context.sentences_before, context.source_next
        sentence = tf.strings.reduce_join(current, axis=1, separator=" ")[:, None]
        lines = tf.concat([_last(earlier, before), sentence, _first(later, after)], 1)
        known = tf.concat([_last(translated, before), tf.fill([rows, 1 + after], "")], 1)
        offset = tf.tile(tf.range(-before, 1 + after), [rows])
        has_context = tf.repeat(asked.use_context, before + 1 + after)
        if self._system.settles_formality:
            asked = self._following(asked, earlier, translated)
        search = self._config.updated({"target_context": "force"})
        forces = search.forces(self._model.config.context)
        job = Job(
            tf.RaggedTensor.from_tensor(lines, row_splits_dtype=tf.int32),
            asked,
            wanted=(offset == 0) | ((offset < 0) & has_context & forces),
            reported=offset == 0,
            block=tf.zeros_like(offset),
            opens=(offset == -before) | ~has_context,
        )
        result = self._translate(search, job, tf.reshape(known, [-1]) if forces else None)
        result = result.with_lines(functools.partial(ragged.where, offset == 0))
        return result._replace(status=result.status + status)

    def _admit(
        self, options: tf.Tensor | None, *inputs: tf.Tensor
    ) -> tuple[RowOptions, list[tf.RaggedTensor], tf.Tensor]:
        """Each row's options, the lines of each input, and each row's status."""
        options = tf.zeros_like(inputs[0]) if options is None else options
        asked = RowOptions.parse(options, self._system, self._model.vocabulary)
        lines, status = _valid_lines(*(tf.where(asked.are_unknown, "", text) for text in inputs))
        return asked, lines, tf.where(asked.are_unknown, int(Status.UNKNOWN_OPTIONS), status)

    def _following(
        self, asked: RowOptions, sources: tf.RaggedTensor, targets: tf.RaggedTensor
    ) -> RowOptions:
        """A row without a control takes the last form of address that its translations show."""
        pairs = (tf.reshape(_last(x, _LINES_FOLLOWED), [-1]) for x in (sources, targets))
        forms = address.form_of(next(pairs), next(pairs), self._model.config.language_pair)
        recency = 2 ** tf.range(_LINES_FOLLOWED)  # Each line outweighs all before it.
        weight = tf.reduce_sum(tf.reshape(forms, [-1, _LINES_FOLLOWED]) * recency, 1)
        # Unless it is settled, following a form is one of the repairs, as within a document.
        repairs = self._config.repair and self._system.follows_formality
        follows = asked.use_context & (asked.is_polled | repairs)
        return with_shown_form(asked, weight, follows, self._model.vocabulary)

    def _translate(self, search: SearchConfig, job: Job, known: tf.Tensor | None) -> TextResult:
        config, vocabulary = self._model.config, self._model.vocabulary
        prepared, task = self._rules.prepare(job, known)
        lines, asked = prepared.lines, job.asked
        decoder = DocumentDecoder(self._model, search, self._alternatives)
        attempts = Attempts(decoder, self._model, search, self._rules.checker(lines))
        if config.settles_formality:
            index = tf.range(tf.size(task.line))
            is_no_speech = (index < lines.label_count) | (index >= tf.size(lines.line))
            owner = tf.gather(ragged.rows_of(job.documents), task.line)
            outcome, form = with_settled_form(
                attempts, task, owner, is_no_speech, asked, config, vocabulary
            )
        else:
            outcome, form = attempts(task), asked.form
        result = self._rules.finish(job, prepared, task, outcome)
        return result._replace(
            scores=tf.where(asked.is_only_polled, tf.cast(form, tf.float32), result.scores)
        )


class SharedTextDecoder(TextDecoder):
    """For several graphs, which then all call one search. A single graph would only be larger."""

    def __init__(self, model: TranslationModel, config: SearchConfig) -> None:
        super().__init__(model, config)
        self._translate = traced_once(self._translate)  # type: ignore[method-assign]


def _valid_lines(*inputs: tf.Tensor) -> tuple[list[tf.RaggedTensor], tf.Tensor]:
    """Splits each input [D] into valid lines. A row that is past a limit gets no lines."""
    too_large = tf.reduce_any([tf.strings.length(x) > limits.MAX_DOCUMENT_BYTES for x in inputs], 0)
    inputs = tuple(tf.where(too_large, "", text) for text in inputs)
    valid = [tf.strings.unicode_transcode(x, "UTF-8", "UTF-8", errors="ignore") for x in inputs]
    repaired = tf.reduce_any([a != b for a, b in zip(inputs, valid, strict=True)], 0)
    split = [ragged.split(text, "\n") for text in valid]
    for lines in split:
        sizes, row = tf.strings.length(lines.flat_values), ragged.rows_of(lines)
        too_large |= tf.math.segment_sum(tf.minimum(sizes, 1), row) > limits.MAX_DOCUMENT_LINES
        too_large |= tf.math.segment_max(sizes, row) > limits.MAX_LINE_BYTES
    admitted = [ragged.select(x, ~tf.gather(too_large, ragged.rows_of(x))) for x in split]
    status = tf.where(too_large, int(Status.TOO_LARGE), tf.where(repaired, int(Status.REPAIRED), 0))
    return admitted, status


def _join_lines(lines: tf.RaggedTensor) -> tf.Tensor:
    """The op's own separator would not do: it is left out after empty lines at the start."""
    document = ragged.rows_of(lines)
    is_last = tf.range(tf.size(document)) + 1 == tf.gather(lines.row_limits(), document)
    ended = lines.flat_values + tf.where(is_last, "", "\n")
    return tf.strings.unsorted_segment_join(ended, document, lines.nrows())


def _blank_lines(documents: tf.Tensor) -> tf.Tensor:
    """Only the line ends of each string, whatever bytes stand between them."""
    text = tf.strings.unicode_transcode(documents, "ISO-8859-1", "UTF-8")
    return tf.strings.regex_replace(text, r"[^\n]+", "")


def _without_blanks(lines: tf.RaggedTensor) -> tf.RaggedTensor:
    return ragged.select(lines, normalize(lines.flat_values) != "")


def _first(lines: tf.RaggedTensor, count: int) -> tf.Tensor:
    return lines.to_tensor("", shape=[None, count])


def _last(lines: tf.RaggedTensor, count: int) -> tf.Tensor:
    return tf.reverse(_first(lines[:, ::-1], count), [1])
