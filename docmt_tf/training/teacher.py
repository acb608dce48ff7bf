"""Self-distillation: the model that training started from holds the new one close to itself."""

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.vocabulary import BREAK_PIECE, Vocabulary, is_control
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.models.loss import summed_loss
from docmt_tf.models.translation_model import Predictions, TranslationModel


class Teacher:
    """A frozen model. It reads the student's window, or else as much of it as it can."""

    def __init__(self, model: TranslationModel, student: Vocabulary | None = None) -> None:
        self._model = model
        added = student.pieces[len(model.vocabulary) :] if student else ()
        self._unread_ids = [
            token
            for token, piece in enumerate(added, len(model.vocabulary))
            if is_control(piece) and piece != BREAK_PIECE
        ]

    def predict(self, window: Window) -> Predictions:
        context, size = self._model.config.context, len(self._model.vocabulary)
        slots = [
            s.shape[1] for s in (window.source_before, window.source_after, window.target_before)
        ]
        if self._unread_ids:  # Controls and marks of terms that only the student knows.
            window = Window(*map(self._without_unread, window))._replace(place=window.place)
        if slots != [context.source_prev, context.source_next, context.target_prev]:
            window = self._as_one_sentence(window)
        unknown = self._model.vocabulary.unknown_id
        known = Window(*(tf.where(part < size, part, unknown) for part in window))
        return self._model(known._replace(place=window.place))[0]

    def _without_unread(self, ids: tf.Tensor) -> tf.Tensor:
        return padded.keep(ids, tf.reduce_all(ids[..., None] != self._unread_ids, -1))

    def _as_one_sentence(self, window: Window) -> Window:
        """Even a sentence model takes terms and genders from the text that it is joined to."""
        shown = min(window.source_before.shape[1], window.target_before.shape[1])
        source = padded.pack(tf.concat([*_last(window.source_before, shown), window.source], 1))
        target = padded.pack(tf.concat([*_last(window.target_before, shown), window.target], 1))
        rows = tf.range(tf.size(window.place))
        sentences = Sentences(source, target, document=rows, place=rows)
        return build_windows(sentences, rows, self._model.config.context, 0, 0)

    def mixed_loss(
        self,
        student: Predictions,
        taught: Predictions,
        window: Window,
        shares: tf.Tensor,  # [B], of each window's loss, the part that follows the teacher
        smoothing: float,
    ) -> tf.Tensor:
        rows, size = student.rows, len(self._model.vocabulary)
        to_end = _row_ends(student, rows) - tf.range(tf.size(rows))  # 1 for the end token
        own_length = tf.gather(padded.lengths(window.target) + 1, rows)
        taught_length = _row_ends(taught, rows) - _row_ends(taught, rows - 1)
        # After a finished sentence a sentence model wants to stop, so it cannot teach the first
        # token there. Nor can it teach a letter that it lacks, or what follows one.
        is_taught = (to_end < own_length) | ((to_end == own_length) & (to_end == taught_length))
        is_added = student.labels >= size
        is_taught &= ~is_added & ~(tf.roll(is_added, 1, 0) & (to_end < own_length))
        share = tf.where(is_taught, tf.gather(shares, rows), 0.0)

        logits = tf.gather(taught.logits, tf.maximum(_row_ends(taught, rows) - to_end, 0))
        wanted = tf.pad(tf.nn.softmax(logits), [[0, 0], [0, student.logits.shape[-1] - size]])
        imitation = tf.nn.softmax_cross_entropy_with_logits(wanted, student.logits)
        references = student._replace(weights=student.weights * (1 - share))
        return summed_loss(references, smoothing) + tf.reduce_sum(imitation * share)


def _last(slots: tf.Tensor, count: int) -> list[tf.Tensor]:
    return tf.unstack(slots, axis=1)[slots.shape[1] - count :]


def _row_ends(predictions: Predictions, rows: tf.Tensor) -> tf.Tensor:
    """The index after the last position of each of `rows`."""
    return tf.searchsorted(predictions.rows, rows, "right")
