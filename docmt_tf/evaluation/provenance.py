"""The settings that decide a score, which are recorded with it."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from docmt_tf.config import ModelConfig, SearchConfig
from docmt_tf.options.request import AUTO, FREE, RequestOptions

EXPORTED = "exported"  # As the weights of an export or a server, which cannot be chosen.
# The others are shown only where they are not at their defaults.
_ALWAYS_SHOWN = "beam_size", "repair", "use_context"


def decoding_settings(config: ModelConfig, request: RequestOptions) -> dict[str, Any]:
    """By the names of the flags."""
    search = dataclasses.asdict(config.search)
    del search["decode_batch_size"]  # It changes only the speed.
    return (
        search
        | {
            "use_context": request.use_context and config.search.use_context,
            "formality": request.formality or (AUTO if request.settles_form(config) else FREE),
            "control": request.control,
            "glossary": None if request.glossary is None else f"{len(request.glossary)} term(s)",
        }
        | ({"translation_memory": "used"} if request.translation_memory else {})
    )


def format_settings(settings: Mapping[str, Any]) -> str:
    """One line, without what is unset or seldom changed."""
    usual = dataclasses.asdict(SearchConfig()) | {"split_lines": 0}
    return " ".join(
        f"{name}={json.dumps(value) if isinstance(value, bool) else value}"
        for name, value in settings.items()
        if value is not None and (name in _ALWAYS_SHOWN or value != usual.get(name))
    )
