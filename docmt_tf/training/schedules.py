"""Learning rates."""

from docmt_tf.training.config import TrainingConfig


def learning_rate(
    config: TrainingConfig, step: int, *, total_steps: int, steps_per_epoch: float, width: int
) -> float:
    """The rate of a stage's `step`, counted from 1."""
    warmup = max(config.warmup_steps, 1)
    if config.schedule == "noam":
        return config.learning_rate * width**-0.5 * min(step**-0.5, step * warmup**-1.5)
    rate = config.learning_rate * min(step / warmup, 1)
    if config.schedule == "linear":
        return rate * min((total_steps - step + 1) / max(total_steps - warmup + 1, 1), 1)
    if config.schedule == "exponential":
        done = (step - 1) / (steps_per_epoch if config.decay_unit == "epochs" else 1)
        since_first = done - (config.decay_start or config.decay_every)
        return rate * config.decay_rate ** max(since_first // config.decay_every + 1, 0)
    return rate
