"""The stored form of a model: what `train` writes, and what a bundled model is."""

import dataclasses
import json
import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docmt_tf.config import HubModel, ModelConfig
from docmt_tf.data.vocabulary import BREAK_PIECE, Vocabulary
from docmt_tf.errors import UserError
from docmt_tf.models.pretrained import import_pretrained
from docmt_tf.models.pretrained.repository import HubRepository
from docmt_tf.models.stored_model import StoredModel, check_supported
from docmt_tf.models.translation_model import NO_ADAPTER, Adapter
from docmt_tf.models.weights import Weights, merge_adapter, read_notes, read_weights, write_weights
from docmt_tf.options import Flags, require
from docmt_tf.storage import atomic
from docmt_tf.storage.integrity import DamagedFileError, file_checksums, verify_files
from docmt_tf.storage.json_text import parse_json
from docmt_tf.storage.locations import RUN_CHECKPOINTS, RUN_MANIFEST

FORMAT_VERSION = 1
OPTIMIZER_PREFIX = "optimizer/"

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Blueprint:
    """All of a run's model that training does not change."""

    config: ModelConfig
    vocabulary: Vocabulary
    adapter: Adapter
    base: StoredModel | None = None  # The frozen model under an adapter.

    @classmethod
    def starting_from(
        cls, start: StoredModel, changes: Flags, letters: str, adapter_rank: int
    ) -> "Blueprint":
        """`start` with BREAK, the letters, and another context or search."""
        # Listed translations would override the wording that the run is to learn.
        config = start.config.updated({"phrasebook": False, **changes})
        context, is_pretrained = config.context, BREAK_PIECE not in start.vocabulary.ids
        # A pretrained sentence model aligns by content, and so lags behind a forced translation.
        if is_pretrained and 0 < context.target_prev <= context.source_prev and not context.carries:
            aligned = dataclasses.replace(context, aligned_attention=config.network.is_transformer)
            config = dataclasses.replace(config, context=aligned.updated(changes))
        letters = unicodedata.normalize("NFC", letters)
        vocabulary = start.vocabulary.extended([BREAK_PIECE, *letters])
        if not adapter_rank:
            return cls(config, vocabulary, NO_ADAPTER)
        require(
            config.network.is_transformer,
            "--adapter_rank adapts a Transformer; a recurrent model is fine-tuned in full.",
        )
        # The biases for carried sentences are trained, and another context has others or none.
        frozen = {
            name: x for name, x in start.weights.items() if not name.endswith("coder.distances")
        }
        adapter = Adapter(adapter_rank, len(start.vocabulary))
        return cls(config, vocabulary, adapter, dataclasses.replace(start, weights=frozen))

    def with_weights(self, trained: Weights) -> StoredModel:
        weights = merge_adapter(self.base.weights, trained) if self.base else trained
        return StoredModel(self.config, self.vocabulary, weights)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = path / RUN_MANIFEST
        self.best = path / "best.safetensors"
        self._vocabulary = path / "vocabulary"
        self._additions = path / "vocabulary-additions.json"
        self._base = path / "base.safetensors"

    def checkpoint(self, step: int) -> Path:
        return self.path / RUN_CHECKPOINTS / f"step-{step:09d}.safetensors"

    def checkpoints(self) -> list[Path]:
        """Newest first."""
        return sorted((self.path / RUN_CHECKPOINTS).glob("step-*.safetensors"), reverse=True)

    def sound_checkpoints(
        self, skip: str | None = None
    ) -> Iterator[tuple[Weights, dict[str, Any]]]:
        for path in self.checkpoints():
            try:
                yield read_weights(path, skip)
            except DamagedFileError as error:
                _log.warning("%s Going on from the checkpoint before it.", error)

    def write_blueprint(self, blueprint: Blueprint) -> None:
        """The manifest comes last: a folder without it has not begun."""
        base, vocabulary = blueprint.base, blueprint.vocabulary
        if base and base.hub:
            added = vocabulary.pieces[len(base.vocabulary) :]
            additions = {"pieces": added, "shortlist": vocabulary.shortlist}
            atomic.write_text(self._additions, json.dumps(additions, separators=(",", ":")))
            files = [self._additions]
        else:
            vocabulary.save(self._vocabulary)
            files = list(self._vocabulary.glob("[!.]*.*"))
            if base:
                write_weights(self._base, base.weights)
        manifest = {
            "format_version": FORMAT_VERSION,
            "model": blueprint.config.to_dict(),
            "adapter": dataclasses.asdict(blueprint.adapter),
            "hub_base": dataclasses.asdict(base.hub) if base and base.hub else None,
            "checksums": file_checksums(self.path, files),
        }
        atomic.write_text(self.manifest, json.dumps(manifest, indent=2) + "\n")

    def read_blueprint(self) -> Blueprint:
        try:
            return self._parse_blueprint(parse_json(self.manifest.read_bytes()))
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedFileError.at(self.manifest, repr(error)) from error

    def load(self, weights: str = "best") -> StoredModel:
        """The model with its `best`, `last` or `average` weights."""
        blueprint, trained, origin = self.read(weights)
        return dataclasses.replace(blueprint.with_weights(trained), origin=origin)

    def read(self, weights: str = "best") -> tuple[Blueprint, Weights, str]:
        """Like `load`, with any adapter still apart from its base, and the weights' origin."""
        blueprint = self.read_blueprint()
        trained, choice, steps = self._choose_weights(weights)
        _log.info("Using the %s weights (%s) of %s.", choice, steps, self.path)
        return blueprint, trained, f"{choice} ({steps})"

    def _parse_blueprint(self, manifest: dict[str, Any]) -> Blueprint:
        if manifest["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{self.path} has format version {manifest['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}: upgrade docmt_tf."
            )
        verify_files(self.path, manifest.get("checksums", {}))  # The first release wrote none.
        config, adapter = self._parse_config(manifest["model"]), Adapter(**manifest["adapter"])
        if manifest["hub_base"]:
            hub = HubModel(**manifest["hub_base"])
            base = import_pretrained(
                HubRepository(hub.id, hub),
                *config.language_pair,
                as_first_released="checksums" not in manifest,
            )
            return Blueprint(config, self._with_additions(base.vocabulary), adapter, base)
        vocabulary = Vocabulary.load(self._vocabulary)
        if not adapter.rank:
            return Blueprint(config, vocabulary, adapter)
        frozen = dataclasses.replace(vocabulary, pieces=vocabulary.pieces[: adapter.frozen_pieces])
        base = StoredModel(config, frozen, read_weights(self._base)[0])
        return Blueprint(config, vocabulary, adapter, base)

    def _parse_config(self, stored: dict[str, Any]) -> ModelConfig:
        try:
            config = ModelConfig.from_dict(stored)
            check_supported(config.network)
        except UserError as error:
            raise UserError(f"{self.manifest} cannot be used: {error}") from error
        return config

    def _with_additions(self, vocabulary: Vocabulary) -> Vocabulary:
        try:
            additions = parse_json(self._additions.read_bytes())
            return vocabulary.extended(additions["pieces"]).with_shortlist(additions["shortlist"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise DamagedFileError.at(self._additions, repr(error)) from error

    @property
    def _is_judged(self) -> bool:
        """False once the run has gone on without a dev set, which leaves its best behind."""
        try:
            return read_notes(self.checkpoints()[0]).get("yardstick") != ""
        except DamagedFileError:
            return True

    def _choose_weights(self, choice: str) -> tuple[Weights, str, str]:
        """Also returns which choice they are, and of which steps."""
        if self.best.exists() and (
            not self.checkpoints() or (choice == "best" and self._is_judged)
        ):
            try:
                weights, notes = read_weights(self.best)
                if "warning" in notes:
                    _log.warning("The best weights of %s %s.", self.path, notes["warning"])
                return weights, "best", f"step {notes['step']}"
            except DamagedFileError as error:
                advice = "pass --weights=last" if self.checkpoints() else "get the model again"
                raise DamagedFileError(f"{error} Restore it, or {advice}.") from error
        checkpoints = self.sound_checkpoints(skip=OPTIMIZER_PREFIX)
        weights, notes = next(checkpoints, ({}, {}))
        if not weights:
            require(not self.checkpoints(), f"Every checkpoint of {self.path} is damaged.")
            raise UserError(f"{self.path} has no checkpoint yet: run --mode=train first.")
        if choice != "average":
            return weights, "last", f"step {notes['step']}"
        steps = [notes["step"]]
        for older, older_notes in checkpoints:
            if older_notes["stage"] == notes["stage"]:
                weights = {name: total + older[name] for name, total in weights.items()}
                steps.insert(0, older_notes["step"])
        average = {name: total / len(steps) for name, total in weights.items()}
        return average, "average", f"steps {', '.join(map(str, steps))}"
