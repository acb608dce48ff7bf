"""The model that training started from: it holds the new one close, and writes its drafts."""

import tensorflow as tf

from docmt_tf.config import JOINED_WINDOW, ContextConfig, SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import BREAK_PIECE, Vocabulary, is_control
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.models.context.carry import reach_of
from docmt_tf.models.forcing import summed_loss
from docmt_tf.models.joined import as_plain_text
from docmt_tf.models.translation_model import Predictions, TranslationModel
from docmt_tf.models.weights import weights_checksum
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.storage.integrity import checksum


class Teacher:
    """A frozen model. It reads the student's window, or else as much of it as it can."""

    def __init__(self, model: TranslationModel, student: Vocabulary) -> None:
        self._model, self.vocabulary = model, model.vocabulary
        added = student.pieces[len(model.vocabulary) :]
        self._unread_ids = [
            token
            for token, piece in enumerate(added, len(model.vocabulary))
            if is_control(piece) and piece != BREAK_PIECE
        ]

    @property
    def reach(self) -> ContextConfig:
        """The neighbours that it can make use of."""
        context = self._model.config.context
        return context if context.has_window else JOINED_WINDOW

    def fingerprint(self) -> str:
        model = self._model
        network = model.config, model.vocabulary.task_prefix, model.compute_dtype, self._unread_ids
        return checksum(repr(network).encode(), weights_checksum(model).encode())

    def predict(self, window: Window, is_chain: bool = False) -> Predictions:
        """The rows of a chain are consecutive sentences, as `--context=carry` trains on."""
        context, memory = self._model.config.context, None
        if is_chain:
            window = window.narrowed(self.reach)
            memory = reach_of(window) if context.carries else None
        window = Window(*map(self._readable, window))._replace(place=window.place)
        last = padded.lengths(window.target) + 2  # The end; one more shows a joined sentence.
        if memory is None and window.slots != context.slots:
            window = self._as_one_sentence(window)
        return self._model(window, memory=memory, last=last)[0]

    def draft(self, sentences: Sentences, search: SearchConfig) -> tf.Tensor:
        """Its translations [N, T], with the context that it knows."""
        readable = sentences._replace(source=padded.pack(self._readable(sentences.source)))
        return DocumentDecoder(self._model, search).draft(readable, None).tokens[:, 0]

    def _readable(self, ids: tf.Tensor) -> tf.Tensor:
        """Without the student's own controls and marks of terms; its own letters are unknown."""
        if self._unread_ids:
            ids = padded.keep(ids, tf.reduce_all(ids[..., None] != self._unread_ids, -1))
        return tf.where(ids < len(self.vocabulary), ids, self.vocabulary.unknown_id)

    def _as_one_sentence(self, window: Window) -> Window:
        """Even a sentence model takes terms and genders from the text that it is joined to."""
        joined, before = as_plain_text(window)
        target = padded.pack(tf.concat([before, window.target], 1))
        rows = tf.range(tf.size(window.place))
        sentences = Sentences(padded.pack(joined.source), target, document=rows, place=rows)
        return build_windows(sentences, rows, self._model.config.context, 0, 0)

    def mixed_loss(
        self,
        student: Predictions,
        taught: Predictions,
        window: Window,
        shares: tf.Tensor,  # [B], of each window's loss, the part that follows the teacher
        smoothing: float,
        exempt: tf.Tensor | bool,  # [N], positions that only follow the reference
    ) -> tf.Tensor:
        rows, size = student.rows, len(self.vocabulary)
        to_end = student.row_ends(rows) - tf.range(tf.size(rows))  # 1 for the end token
        own_length = tf.gather(padded.lengths(window.target) + 1, rows)
        taught_length = taught.row_ends(rows) - taught.row_ends(rows - 1)
        # After a finished sentence a sentence model wants to stop, so it cannot teach the first
        # token there. Nor can it teach a letter that it lacks, or what follows one.
        is_taught = (to_end < own_length) | ((to_end == own_length) & (to_end == taught_length))
        is_added = student.labels >= size
        is_taught &= ~is_added & ~(tf.roll(is_added, 1, 0) & (to_end < own_length))
        share = tf.where(is_taught & tf.logical_not(exempt), tf.gather(shares, rows), 0.0)

        logits = tf.gather(taught.logits, tf.maximum(taught.row_ends(rows) - to_end, 0))
        wanted = tf.pad(tf.nn.softmax(logits), [[0, 0], [0, student.logits.shape[-1] - size]])
        imitation = tf.nn.softmax_cross_entropy_with_logits(wanted, student.logits)
        references = student._replace(weights=student.weights * (1 - share))
        return summed_loss(references, smoothing) + tf.reduce_sum(imitation * share)
