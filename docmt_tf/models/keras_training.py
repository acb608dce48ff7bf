"""`compile`, `fit`, `evaluate` and `predict`, on the loss that our own loop has."""

import dataclasses
from typing import TYPE_CHECKING, Any, Self

import keras
import tensorflow as tf

from docmt_tf.data.training_batch import Batch
from docmt_tf.devices import warn_of_single_thread
from docmt_tf.layers.base import Serializable, name_after_attributes
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.models.forcing import predict_batch, row_log_probabilities, summed_loss
from docmt_tf.models.outputs import Predictions, Stage
from docmt_tf.models.weights import named_variables, rate_factors
from docmt_tf.options import require

if TYPE_CHECKING:
    from docmt_tf.models.stored_model import StoredModel


@dataclasses.dataclass(frozen=True)
class _Objective:
    stage: str | None = None
    dropout: float = 0.0
    label_smoothing: float = 0.0
    context_discount: float = 0.0


class KerasTraining(Serializable, keras.Model):
    """The side of a translation model that Keras sees. Its data comes from `window_dataset`."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self.supports_jit = False  # XLA would compile again for every shape of a batch.
        self._objective = _Objective()
        # With a new window or new letters, a model writes nonsense until it has been taught them.
        self.is_untaught = False
        self.drafter: StoredModel | None = None  # What it was before, if its memory needs drafts.

    def __setattr__(self, name: str, value: Any) -> None:
        is_shared = any(value is other for other in vars(self).values())
        super().__setattr__(name, value)
        if not (name.startswith("_") or is_shared):
            name_after_attributes(value, name)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({"is_untaught": True} if self.is_untaught else {})

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        model = super().from_config({k: v for k, v in config.items() if k != "is_untaught"})
        model.is_untaught = "is_untaught" in config
        return model

    def stages(self) -> list[Stage]:
        raise NotImplementedError

    def compile(
        self,
        optimizer: Any = "adam",
        *args: Any,
        stage: str | None = None,
        dropout: float = 0.0,
        label_smoothing: float = 0.0,
        context_discount: float | None = None,
        **kwargs: Any,
    ) -> None:
        """Keras's arguments, and the training flags of the same names. No `loss` is needed.

        `stage` is one of `stages()`, by default the last. The previous translations count
        towards the loss only if the model has to generate them, unless `context_discount` is set.
        """
        names = [known.name for known in self.stages()]
        require(stage in (None, *names), f"stage={stage}: choose from {', '.join(names)}.")
        if context_discount is None:
            context_discount = float(self.config.search.target_context == "generate")
        self._objective = _Objective(stage, dropout, label_smoothing, context_discount)
        for name, value in dataclasses.asdict(self._objective).items():
            most = 1 if name == "context_discount" else 0.95
            require(name == "stage" or 0 <= value <= most, f"{name} must be from 0 to {most}.")
        self._rate_factors = rate_factors(self)
        super().compile(optimizer, *args, **kwargs)

    def get_compile_config(self) -> dict[str, Any]:
        config = super().get_compile_config()
        return config and config | dataclasses.asdict(self._objective)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))
        self._build_optimizer()

    def fit(self, *args: Any, **kwargs: Any) -> Any:
        self._check_one_replica()
        warn_of_single_thread()
        self.is_untaught &= not self._stage.translates
        return super().fit(*args, **kwargs)

    def evaluate(self, *args: Any, **kwargs: Any) -> Any:
        self._check_one_replica()
        return super().evaluate(*args, **kwargs)

    def predict(self, *args: Any, **kwargs: Any) -> Any:
        self._check_one_replica()
        return super().predict(*args, **kwargs)

    def train_step(self, batch: Batch) -> dict[str, tf.Tensor]:
        batch, weights = self._current(batch), self._stage.weights
        with tf.GradientTape() as tape:
            dropout = Dropout(self._objective.dropout, batch.seed)
            predictions = self._predictions(batch, dropout, tape)
            loss = self._mean_loss(batch, predictions)
            scaled = self.optimizer.scale_loss(loss)
        gradients = tape.gradient(scaled, [w.value for w in weights], unconnected_gradients="zero")
        self._build_optimizer()
        self._apply(gradients, weights)
        return self._record(batch, predictions, loss)

    def test_step(self, batch: Batch) -> dict[str, tf.Tensor]:
        predictions = self._predictions(_with_all_drafts(self._current(batch)))
        return self._record(batch, predictions, self._mean_loss(batch, predictions))

    def predict_step(self, batch: Batch) -> tf.Tensor:
        """The log-probability of each window's current translation: [B]."""
        batch = _with_all_drafts(self._current(batch))
        predictions = predict_batch(self, self.stages()[-1], batch, NO_DROPOUT, 0.0)
        return row_log_probabilities(predictions, tf.size(batch.window.place))

    def _check_one_replica(self) -> None:
        strategies = self.distribute_strategy, tf.distribute.get_strategy()
        require(
            all(strategy.num_replicas_in_sync == 1 for strategy in strategies),
            "Under a strategy with several replicas, Keras would average each one's loss over its "
            "own tokens, clip each one's gradient alone, and part sentences from their memory. "
            "Use docmt_tf.train, which takes all devices, or load the model outside the strategy.",
        )

    def _current(self, batch: Any) -> Batch:
        """With fresh summaries: a stage may have changed them since the dataset was made."""
        require(isinstance(batch, Batch), "A translation model's data comes from window_dataset.")
        if not batch.memory:
            return batch
        summaries = self.summarize(batch.memory.sentences.source)
        return batch._replace(memory=batch.memory._replace(summaries=summaries))

    @property
    def _stage(self) -> Stage:
        *earlier, last = self.stages()
        return next((stage for stage in earlier if stage.name == self._objective.stage), last)

    def _predictions(
        self, batch: Batch, dropout: Dropout = NO_DROPOUT, tape: tf.GradientTape | None = None
    ) -> Predictions:
        discount = self._objective.context_discount
        return predict_batch(self, self._stage, batch, dropout, discount, tape)

    def _mean_loss(self, batch: Batch, predictions: Predictions) -> tf.Tensor:
        logits, labels, weights, _ = predictions
        if self.loss is not None:
            return self.compute_loss(batch, labels, logits, weights)
        return summed_loss(predictions, self._objective.label_smoothing) / tf.reduce_sum(weights)

    def _record(self, batch: Batch, predictions: Predictions, loss: tf.Tensor) -> dict[str, Any]:
        """Batches count by their tokens, so an epoch's loss is the mean over its tokens."""
        logits, labels, weights, _ = predictions
        tracker = next(metric for metric in self.metrics if metric.name == "loss")
        tracker.update_state(loss, sample_weight=tf.reduce_sum(weights))
        return self.compute_metrics(batch, labels, logits, weights)

    def _apply(self, gradients: list[tf.Tensor], weights: list[keras.Variable]) -> None:
        """Keras has one rate for all weights, so those that need more get longer steps."""
        variables = named_variables(self)
        before = {name: tf.identity(variables[name].value) for name in self._rate_factors}
        self.optimizer.apply(gradients, weights)
        for name, old in before.items():
            variables[name].assign(old + self._rate_factors[name] * (variables[name] - old))

    def _build_optimizer(self) -> None:
        """For all weights, whichever stage trains, so that a saved optimizer fits at loading."""
        if self.optimizer is not None and not self.optimizer.built:
            self.optimizer.build(self.trainable_variables)


def _with_all_drafts(batch: Batch) -> Batch:
    """Training hides some documents' drafts; a measurement should not vary with that."""
    if not batch.memory:
        return batch
    return batch._replace(memory=batch.memory._replace(is_drafted=batch.memory.is_drafted | True))
