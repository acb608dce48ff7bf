"""The graph from strings to strings that `translate` runs and `export` saves.

Rows never affect each other, and no content makes an op fail: a server merges the requests
of different clients into one call.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.vocabulary import normalize
from docmt_tf.data.windows import Sentences
from docmt_tf.decoding import limits
from docmt_tf.decoding.document_decoder import DocumentDecoder
from docmt_tf.decoding.limits import Status
from docmt_tf.decoding.lines import Lines
from docmt_tf.decoding.protection import protect
from docmt_tf.models.translation_model import TranslationModel


class TextResult(NamedTuple):
    translations: tf.Tensor  # [D], as many lines as came in
    scores: tf.Tensor  # [D], summed log-probability
    status: tf.Tensor  # [D]
    fallbacks: tf.Tensor  # [D]
    alternatives: tf.Tensor  # [lines that are not blank, alternatives]
    ranks: tf.Tensor  # The same shape; -inf where the search found no more.
    line_counts: tf.Tensor  # [D], how many rows of those two belong to each document


class TextDecoder:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int = 1
    ) -> None:
        self._model = model
        self._config = config
        self._alternatives = alternatives

    def documents(self, documents: tf.Tensor) -> TextResult:
        """Each string is a whole document, one sentence a line."""
        (lines,), status = _admit(documents)
        is_filled = normalize(lines.flat_values) != ""
        filled = ragged.select(lines, is_filled)
        document = ragged.rows_of(filled)
        position = tf.range(tf.size(document)) - tf.gather(filled.row_starts(), document)
        result = self._translate(
            DocumentDecoder(self._model, self._config, self._alternatives),
            filled,
            known=tf.fill(tf.shape(document), ""),
            wanted=tf.ones_like(document, tf.bool),
            reported=tf.ones_like(document, tf.bool),
            block=position // self._config.block_size,
        )
        written = tf.tensor_scatter_nd_update(
            tf.fill(tf.shape(is_filled), ""), tf.where(is_filled), result.alternatives[:, 0]
        )
        joined = _join_lines(lines.with_flat_values(written))
        refused = _blank_lines(tf.where(status == int(Status.TOO_LARGE), documents, ""))
        return result._replace(translations=joined + refused, status=result.status + status)

    def next_sentence(
        self,
        source_before: tf.Tensor,
        target_before: tf.Tensor,
        source: tf.Tensor,
        source_after: tf.Tensor,
    ) -> TextResult:
        """One sentence a row. Previous sentences that come without a translation get one."""
        context, rows = self._model.config.context, tf.size(source)
        parts, status = _admit(source_before, target_before, source, source_after)
        earlier, translated, current, later = map(_without_blanks, parts)
        before, after = context.sentences_before, context.source_next
        sentence = tf.strings.reduce_join(current, axis=1, separator=" ")[:, None]
        lines = tf.concat([_last(earlier, before), sentence, _first(later, after)], 1)
        known = tf.concat([_last(translated, before), tf.fill([rows, 1 + after], "")], 1)
        offset = tf.tile(tf.range(-before, 1 + after), [rows])
        result = self._translate(
            DocumentDecoder(self._model, self._config.updated({"target_context": "force"})),
            tf.RaggedTensor.from_tensor(lines, row_splits_dtype=tf.int32),
            known=tf.reshape(known, [-1]),
            wanted=(offset == 0) | ((offset < 0) & bool(context.target_prev)),
            reported=offset == 0,
            block=tf.zeros_like(offset),
        )
        translations = tf.boolean_mask(result.alternatives[:, 0], offset == 0)
        return result._replace(translations=translations, status=result.status + status)

    def _translate(
        self,
        decoder: DocumentDecoder,
        documents: tf.RaggedTensor,
        *,  # All of these have a value for each line.
        known: tf.Tensor,
        wanted: tf.Tensor,
        reported: tf.Tensor,
        block: tf.Tensor,
    ) -> TextResult:
        """Fills all fields but `translations`."""
        vocabulary = self._model.vocabulary
        lines = Lines.prepare(documents.flat_values, vocabulary)
        known = self._as_context(known, lines)
        known, has_words, wanted, block, document = (
            tf.gather(values, lines.line)
            for values in (known, lines.has_words, wanted, block, ragged.rows_of(documents))
        )
        wanted &= has_words & (known == "")
        # A line without words is its own translation.
        target = vocabulary.target(tf.where(has_words | (known != ""), known, lines.sentences))
        sentences = Sentences(
            vocabulary.source(lines.sentences), target, document, tf.range(tf.size(document))
        )
        found, fell_back = decoder(sentences, wanted, block)

        def per_document(values: tf.Tensor) -> tf.Tensor:
            owner = tf.where(reported, ragged.rows_of(documents), -1)
            return tf.math.unsorted_segment_sum(values, owner, documents.nrows())

        texts = vocabulary.decode(found.tokens)  # [M, alternatives]
        pieces = lines.piece_counts()
        log_probs = found.log_prob[:, 0]
        return TextResult(
            translations=None,
            scores=per_document(lines.sum(tf.where(tf.math.is_finite(log_probs), log_probs, 0.0))),
            status=tf.minimum(per_document(pieces - 1), 1) * int(Status.SPLIT),
            fallbacks=per_document(lines.sum(tf.cast(fell_back, tf.int32))),
            alternatives=tf.stack(
                [lines.finish(texts[:, n]) for n in range(self._alternatives)], 1
            ),
            ranks=lines.sum(tf.where(wanted[:, None], found.rank, 0.0))
            / tf.cast(pieces, tf.float32)[:, None],
            line_counts=documents.row_lengths(),
        )

    def _as_context(self, translations: tf.Tensor, lines: Lines) -> tf.Tensor:
        """Given translations as the model would have written them; "" where they cannot serve."""
        target = self._model.vocabulary.target
        text = protect(normalize(translations), target.characters).text
        fits = padded.lengths(target(text)) <= 2 * limits.MAX_SENTENCE_TOKENS
        return tf.where(fits & (lines.piece_counts() == 1), text, "")


def _admit(*inputs: tf.Tensor) -> tuple[list[tf.RaggedTensor], tf.Tensor]:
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
