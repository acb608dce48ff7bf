"""Tells a run that has diverged from one that has a bad step."""

import math

from docmt_tf.errors import UserError
from docmt_tf.options.training import TrainingConfig

_MOST_BAD_STEPS_IN_A_ROW = 50
# A loss is out of bounds at so many times the first one, or that of guessing if that is higher.
_MOST_GROWTH = 3

_FLOAT16_ADVICE = (
    "Use --precision=bfloat16: the activations of some models, such as T5 v1.1 and Flan-T5, are "
    "too large for float16."
)


class DivergenceWatch:
    def __init__(self, config: TrainingConfig, stage: str, vocabulary_size: int) -> None:
        self._is_float16 = config.precision == "float16"
        has_own_rate = getattr(config, f"{stage}_learning_rate", None) is not None
        self._rate_flag = f"--{stage}_learning_rate" if has_own_rate else "--learning_rate"
        self._guessing = math.log(vocabulary_size)
        self._first_loss = math.nan
        self._bad_in_a_row = 0

    def is_sound(self, loss: float) -> bool:
        return loss <= _MOST_GROWTH * max(self._guessing, self._first_loss)

    def note(self, step: int, loss: float, was_skipped: bool, has_updated: bool) -> None:
        """Raises once there is no hope. `has_updated`: some step of the stage was applied."""
        if math.isnan(loss) and not has_updated:
            advice = _FLOAT16_ADVICE if self._is_float16 else "Check the weights of --model."
            raise UserError(f"The loss is not a number before any update. {advice}")
        if math.isnan(self._first_loss) and math.isfinite(loss):
            self._first_loss = loss
        is_bad = was_skipped or not self.is_sound(loss)
        self._bad_in_a_row = self._bad_in_a_row + 1 if is_bad else 0
        if self._bad_in_a_row >= _MOST_BAD_STEPS_IN_A_ROW:
            raise self.error(step, loss)

    def error(self, step: int, loss: float) -> UserError:
        symptom = "the gradient is not finite" if self.is_sound(loss) else f"the loss is {loss:.3g}"
        return UserError(
            f"Training diverged: at step {step}, {symptom}. Broken weights were not saved. Lower "
            f"{self._rate_flag} or set --clip_norm, and the run goes on from its last checkpoint, "
            f"or from the start if it has none.{f' Or else: {_FLOAT16_ADVICE}' * self._is_float16}"
        )
