"""What an export says about itself, in a file and through a signature. Needs no TensorFlow."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from docmt_tf import limits
from docmt_tf.backends.backend import OPTION_NAMES
from docmt_tf.config import ModelConfig
from docmt_tf.errors import UserError
from docmt_tf.registry import CONTEXTS, NETWORKS
from docmt_tf.storage.json_text import parse_json

FORMAT_VERSION = 1
DESCRIPTION_FILE = Path("assets.extra/docmt.json")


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


def described_config(text: str | bytes, origin: str) -> ModelConfig:
    """Reads what `describe` wrote. `origin` names the file or server in messages."""
    try:
        description = parse_json(text)
        if (version := description["format_version"]) <= FORMAT_VERSION:
            return ModelConfig.from_dict(_with_known_parts(description))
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
