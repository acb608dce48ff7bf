"""Opens the model that a name stands for."""

from pathlib import Path

from docmt_tf.errors import UserError
from docmt_tf.locations import Kind, locate
from docmt_tf.models.pretrained import import_pretrained
from docmt_tf.models.pretrained.repository import HubRepository, Repository
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.stored_model import StoredModel


def load_model(
    name: str,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    weights: str = "best",
) -> StoredModel:
    """A bundled model, a run folder, or a Hugging Face id or folder."""
    location = locate(name)
    if location.kind is Kind.EXPORT:
        raise UserError(
            f"{name} is an export, which can only translate and evaluate. "
            "Give the run folder that it came from."
        )
    if location.kind is Kind.RUN:
        return RunFolder(Path(location.path)).load(weights)
    repository = HubRepository if location.kind is Kind.HUB else Repository
    return import_pretrained(repository(location.path), source_language, target_language)
