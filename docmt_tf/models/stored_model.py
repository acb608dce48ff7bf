"""A model as plain data, wherever it came from."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from docmt_tf.config import HubModel, ModelConfig
from docmt_tf.data.vocabulary import BREAK_PIECE, Vocabulary
from docmt_tf.errors import UserError
from docmt_tf.layers.base import blank_weights
from docmt_tf.models.recurrent_model import RecurrentModel
from docmt_tf.models.transformer import Transformer
from docmt_tf.models.translation_model import NO_ADAPTER, Adapter, TranslationModel
from docmt_tf.models.weights import Weights, assign, named_variables

_PER_PIECE = ("source_embedding.table", "target_embedding.table", "output_embedding.table")


def create_model(
    config: ModelConfig, vocabulary: Vocabulary, adapter: Adapter = NO_ADAPTER
) -> TranslationModel:
    """A model with random weights."""
    network = Transformer if config.network.architecture == "transformer" else RecurrentModel
    return network(config, vocabulary, adapter)


@dataclasses.dataclass(frozen=True)
class StoredModel:
    config: ModelConfig
    vocabulary: Vocabulary
    weights: Weights  # Any adapter is already merged.
    hub: HubModel | None = None  # Where exactly these weights can be fetched again.

    def build(self) -> TranslationModel:
        with blank_weights():
            model = create_model(self.config, self.vocabulary)
        expected = {name: tuple(v.shape) for name, v in named_variables(model).items()}
        found = {name: values.shape for name, values in self.weights.items()}
        if wrong := sorted({name for name, _ in expected.items() ^ found.items()}):
            raise UserError(f"The model's weights do not fit its config: {', '.join(wrong[:3])}.")
        assign(model, self.weights)
        return model

    def initialize(self, model: TranslationModel) -> set[str]:
        """Starts `model`, which may have more parts and pieces, from here. Returns what it set."""
        variables = named_variables(model)
        weights = dict(self.weights)
        added = model.vocabulary.pieces[len(self.vocabulary) :]
        for name in weights.keys() & {*_PER_PIECE, "output_bias"} if added else ():
            rows = self._rows_for(added, weights[name])
            if variables[name].trainable:
                weights[name] = np.concatenate([weights[name], rows])
            else:
                weights[name.replace(".table", ".added")] = rows
        fitting = {
            name: values[: variables[name].shape[0]]
            for name, values in weights.items()
            # A recurrent cell's kernel has further rows for the context that its model takes.
            if name in variables
            and (values.shape == tuple(variables[name].shape) or name.startswith("cells."))
        }
        assign(model, fitting)
        return set(fitting)

    def _rows_for(self, pieces: Sequence[str], table: np.ndarray) -> np.ndarray:
        """BREAK starts halfway to the end token. A letter starts as the unknown piece it was."""
        separator = (table[self.vocabulary.end_id] + table.mean(0)) / 2
        letter = table[self.vocabulary.unknown_id]
        return np.stack([separator if piece == BREAK_PIECE else letter for piece in pieces])
