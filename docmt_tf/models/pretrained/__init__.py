"""Models in Hugging Face's layout, read without PyTorch and without unpickling."""

import dataclasses

from docmt_tf.errors import UserError
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.models.pretrained.t5 import import_t5
from docmt_tf.models.stored_model import StoredModel

_IMPORTERS = {"t5": import_t5}
_SUPPORTED = "T5 (v1.0, v1.1, Flan)"


def import_pretrained(
    repository: Repository, source_language: str | None, target_language: str | None
) -> StoredModel:
    settings = repository.read_json("config.json")
    kind = settings.get("model_type")
    if kind not in _IMPORTERS:
        raise UserError(f"{repository.name} is a {kind} model. Supported kinds: {_SUPPORTED}.")
    try:
        model = _IMPORTERS[kind](repository, settings, source_language, target_language)
    except KeyError as missing:
        raise UserError(f"{repository.name} is no complete {kind} model: no {missing}.") from missing
    return dataclasses.replace(model, hub=repository.pin())
