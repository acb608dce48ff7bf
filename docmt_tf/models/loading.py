"""Opens the model that a name stands for."""

import logging
from pathlib import Path
from typing import Any

from docmt_tf.config import ContextConfig, SearchConfig
from docmt_tf.data.vocabulary import BREAK_PIECE
from docmt_tf.errors import UserError
from docmt_tf.layers.base import blank_weights
from docmt_tf.models.pretrained import import_pretrained
from docmt_tf.models.pretrained.repository import HubRepository, Repository
from docmt_tf.models.run_folder import Blueprint, RunFolder
from docmt_tf.models.stored_model import StoredModel, create_model
from docmt_tf.models.translation_model import NO_ADAPTER, TranslationModel
from docmt_tf.models.weights import assign
from docmt_tf.options import require
from docmt_tf.storage.locations import WEIGHT_CHOICES, Kind, locate
from docmt_tf.storage.pairs import described

_log = logging.getLogger(__name__)


def load_model(
    name: str,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    weights: str = "best",
) -> StoredModel:
    """A bundled model, a pair of languages, a run folder, or a Hugging Face id or folder."""
    location = locate(name)
    if location.kind is Kind.EXPORT:
        raise UserError(
            f"{name} is an export, which can only translate and evaluate. "
            "Give the run folder that it came from."
        )
    if location.kind is Kind.RUN:
        return RunFolder(Path(location.path)).load(weights)
    if location.pair:
        _log.info("%s is translated by %s.", location.pair, described(location.path))
        source, target = location.pair.split("-")
        source_language, target_language = source_language or source, target_language or target
    repository = HubRepository if location.kind is Kind.HUB else Repository
    return import_pretrained(repository(location.path), source_language, target_language)


def load_keras_model(
    name: str | Path,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    weights: str = "best",
    adapter_rank: int | None = None,
    added_letters: str = "",
    **changes: Any,
) -> TranslationModel:
    """A bundled model, a run folder, or a Hugging Face id or folder, as a `keras.Model`.

    A run's adapter stays apart, and is what `fit` trains. With `adapter_rank`, it is merged, and
    a new one is added; 0 trains all weights. `changes` are context and decoding flags, such as
    `source_prev=1`.
    """
    ContextConfig.refuse_unknown(changes, SearchConfig)
    require(weights in WEIGHT_CHOICES, "weights must be best, last or average.")
    require((adapter_rank or 0) >= 0, "adapter_rank must be at least 0.")
    ContextConfig.check_values(changes)
    SearchConfig.check_values(changes)
    location = locate(str(name))
    if location.is_bundled:  # It would override what `fit` teaches.
        changes = {"phrasebook": False} | changes
    languages: dict[str, Any] = {
        "source_language": source_language,
        "target_language": target_language,
    }
    run = RunFolder(Path(location.path)).read(weights) if location.kind is Kind.RUN else None
    start = run[0].with_weights(run[1]) if run else load_model(str(name), **languages)
    conflicts = start.config.language_conflicts(languages)
    require(not conflicts, f"{name} does not fit {', '.join(conflicts)}.")

    kept_rank = run[0].adapter.rank if run else 0
    if adapter_rank is not None or added_letters or ContextConfig.select(changes):
        rank = kept_rank if adapter_rank is None else adapter_rank
        planned = Blueprint.starting_from(start, changes, added_letters, rank)
        model = create_model(planned.config, planned.vocabulary, planned.adapter)
        start.initialize(model)
        if model.revises and _must_be_taught(planned, start):
            model.is_untaught, model.drafter = True, start
        return model
    blueprint = run[0] if run else Blueprint(start.config, start.vocabulary, NO_ADAPTER)
    trained = run[1] if run else start.weights
    with blank_weights():
        model = create_model(start.config.updated(changes), start.vocabulary, blueprint.adapter)
    assign(model, (blueprint.base.weights if blueprint.base else {}) | trained)
    return model


def _must_be_taught(planned: Blueprint, start: StoredModel) -> bool:
    """Whether it has a window or letters that `start` lacks. A new memory changes nothing yet."""
    contexts = planned.config.context, start.config.context
    windows = {(x.source_prev, x.source_next, x.target_prev, x.carries) for x in contexts}
    added = set(planned.vocabulary.pieces[len(start.vocabulary) :]) - {BREAK_PIECE}
    return len(windows) > 1 or bool(added)
