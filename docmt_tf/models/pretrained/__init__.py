"""Models in Hugging Face's layout, read without PyTorch and without unpickling."""

import dataclasses

from docmt_tf.errors import UserError
from docmt_tf.layers.transformer_block import ACTIVATIONS
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.options import require
from docmt_tf.registry import IMPORTERS

_SUPPORTED = "Marian (opus-mt) and T5 (v1.0, v1.1, Flan)"


def import_pretrained(
    repository: Repository, source_language: str | None, target_language: str | None
) -> StoredModel:
    settings = repository.read_json("config.json")
    kind = settings.get("model_type", "unknown")
    if kind not in IMPORTERS:
        raise UserError(
            f"{repository.name} is a model of kind {kind}. Supported kinds: {_SUPPORTED}, "
            "and those that a module of --extensions registers."
        )
    try:
        model = IMPORTERS[kind](repository, settings, source_language, target_language)
    except KeyError as missing:
        raise UserError(
            f"{repository.name} is no complete {kind} model: no {missing}."
        ) from missing
    activation = model.config.network.activation
    require(
        activation in ACTIVATIONS,
        f"{repository.name} uses the activation {activation}. Supported: {', '.join(ACTIVATIONS)}.",
    )
    return dataclasses.replace(model, hub=repository.pin())
