"""Update rules that each replica applies to its own copy of the weights.

Keras's optimizers sum gradients across replicas once more, clip on each replica alone and have
no Lazy Adam, so these are written on TensorFlow's fused kernels instead.
"""

from collections.abc import Mapping

import tensorflow as tf

from docmt_tf.models.weights import Weights
from docmt_tf.options.training import TrainingConfig

_BETA1 = 0.9
_EPSILON = 1e-8


class Optimizer:
    """Make it in the strategy's scope."""

    def __init__(
        self,
        variables: dict[str, tf.Variable],
        config: TrainingConfig,
        rate_factors: Mapping[str, float],
    ) -> None:
        self._variables = variables
        self._rate_factors = rate_factors
        self._kind = config.optimizer
        self._beta2 = config.adam_beta2
        self._slots = {
            f"{moment}/{name}": tf.Variable(tf.zeros(variable.shape), trainable=False)
            for name, variable in variables.items()
            for moment in (() if self._kind == "sgd" else ("mean", "variance"))
        }

    def arrays(self) -> Weights:
        return {name: slot.numpy() for name, slot in self._slots.items()}

    def restore(self, arrays: Weights) -> None:
        for name in arrays.keys() & self._slots.keys():
            self._slots[name].assign(arrays[name])

    def apply(self, gradients: list[tf.Tensor], rate: tf.Tensor, count: tf.Tensor) -> None:
        """`count` is the number of updates so far, this one included."""
        powers = _BETA1**count, self._beta2**count
        for (name, variable), gradient in zip(self._variables.items(), gradients, strict=True):
            own_rate = rate * self._rate_factors[name] if name in self._rate_factors else rate
            if self._kind == "sgd":
                tf.raw_ops.ResourceApplyGradientDescent(
                    var=variable.handle, alpha=own_rate, delta=gradient
                )
                continue
            state = [variable, self._slots[f"mean/{name}"], self._slots[f"variance/{name}"]]
            is_lazy = self._kind == "lazy_adam" and name.endswith("embedding.table")
            (self._lazy_adam if is_lazy else self._adam)(state, gradient, own_rate, powers)

    def _adam(
        self, state: list[tf.Variable], gradient: tf.Tensor, rate: tf.Tensor, powers: tuple
    ) -> None:
        variable, mean, variance = (part.handle for part in state)
        tf.raw_ops.ResourceApplyAdam(
            var=variable,
            m=mean,
            v=variance,
            beta1_power=powers[0],
            beta2_power=powers[1],
            lr=rate,
            beta1=_BETA1,
            beta2=self._beta2,
            epsilon=_EPSILON,
            grad=gradient,
        )

    def _lazy_adam(
        self, state: list[tf.Variable], gradient: tf.Tensor, rate: tf.Tensor, powers: tuple
    ) -> None:
        """The rows of pieces that were not in the batch keep their values and moments."""
        before = [tf.identity(part) for part in state]
        self._adam(state, gradient, rate, powers)
        seen = tf.reduce_any(gradient != 0, axis=1, keepdims=True)
        for part, old in zip(state, before, strict=True):
            tf.raw_ops.AssignVariableOp(resource=part.handle, value=tf.where(seen, part, old))


def learning_rate(
    config: TrainingConfig, step: int, *, total_steps: int, steps_per_epoch: float, width: int
) -> float:
    """The rate of a stage's `step`, counted from 1."""
    warmup = max(config.warmup, 1)
    if config.schedule == "noam":
        return config.rate * width**-0.5 * min(step**-0.5, step * warmup**-1.5)
    rate = config.rate * min(step / warmup, 1)
    if config.schedule == "linear":
        return rate * min((total_steps - step + 1) / max(total_steps - warmup + 1, 1), 1)
    if config.schedule == "exponential":
        done = (step - 1) / (steps_per_epoch if config.decay_unit == "epochs" else 1)
        since_first = done - (config.decay_start or config.decay_every)
        return rate * config.decay_rate ** max(since_first // config.decay_every + 1, 0)
    return rate
