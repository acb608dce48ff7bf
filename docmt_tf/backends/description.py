"""What an export says about itself, and the backend that goes by it. Needs no TensorFlow."""

import abc
import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from docmt_tf import limits
from docmt_tf.backends.backend import (
    OPTION_NAMES,
    Backend,
    Options,
    Reply,
    for_each,
    lacks_options,
    replies_of,
)
from docmt_tf.config import ModelConfig
from docmt_tf.errors import UserError
from docmt_tf.registry import CONTEXTS, NETWORKS
from docmt_tf.storage.json_text import parse_json

FORMAT_VERSION = 1
DESCRIPTION_FILE = Path("assets.extra/docmt.json")

_log = logging.getLogger(__name__)


class MissingSignatureError(UserError):
    pass


def describe(config: ModelConfig, versions: Mapping[str, str], weights: str = "") -> str:
    """`weights` is their checksum, by which a resumed job notices that a server has new ones."""
    description = {
        "format_version": FORMAT_VERSION,
        "model": config.to_dict(),
        "limits": {
            "document_lines": limits.MAX_DOCUMENT_LINES,
            "document_bytes": limits.MAX_DOCUMENT_BYTES,
            "line_bytes": limits.MAX_LINE_BYTES,
            "sentence_tokens": limits.MAX_SENTENCE_TOKENS,
        },
        "versions": dict(versions),
        "weights": weights,
        "options": OPTION_NAMES,
        # For clients that lack the extension which a network or a context comes from.
        "like": {
            "architecture": NETWORKS.family(config.network.architecture) or "gru",
            "context": CONTEXTS.family(config.context.context) or "concat",
        },
    }
    return json.dumps(description, indent=2) + "\n"


class DescribedBackend(Backend):
    """An export, on this machine or on a server. All that an older one lacks is handled here."""

    def __init__(self, description: str | bytes, origin: str) -> None:
        """`origin` names the folder or the server in messages."""
        self.config, fields = _parsed(description, origin)
        self.option_names = fields.get("options", ())
        self._names_its_weights = bool(fields.get("weights"))
        self._origin = origin
        self._has_warned_of_no_checks = False

    @abc.abstractmethod
    def _predict(self, signature: str, **inputs: list[str]) -> Any:
        """The outputs by name, or a signature's only output bare. Raises if it is missing."""

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        if options:
            try:
                each = for_each(documents, options)
                outputs = self._predict("with_options", documents=[*documents], options=each)
            except MissingSignatureError:
                raise lacks_options(self._origin) from None
        else:
            outputs = self._predict("serving_default", documents=[*documents])
        if "problems" not in outputs and not self._has_warned_of_no_checks:
            self._has_warned_of_no_checks = True
            _log.warning("This export does not check its translations. Export the model again.")
        return replies_of(outputs)

    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[str]:
        try:
            return self._predict("word_links", sources=[*sources], targets=[*targets])
        except MissingSignatureError:
            return ()


def _parsed(text: str | bytes, origin: str) -> tuple[ModelConfig, dict[str, Any]]:
    """The model's config, and all the fields that `describe` wrote."""
    try:
        description = parse_json(text)
        if (version := description["format_version"]) <= FORMAT_VERSION:
            return ModelConfig.from_dict(_with_known_parts(description)), description
    except (ValueError, KeyError, TypeError, UserError) as error:
        raise UserError(f"The description in {origin} is damaged: {error!r}") from error
    raise UserError(
        f"{origin} has format version {version}, and this release reads up to "
        f"{FORMAT_VERSION}: upgrade docmt_tf."
    )


def _with_known_parts(description: dict[str, Any]) -> dict[str, Any]:
    """An export runs without the code that made it: only its window and its needs matter."""
    model = description["model"]
    if model["network"]["architecture"] not in NETWORKS:
        model["network"]["architecture"] = description["like"]["architecture"]
    if model["context"]["context"] not in CONTEXTS:
        model["context"]["context"] = description["like"]["context"]
    return model
