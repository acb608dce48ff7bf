"""JSON of bounded depth, so that nothing that walks it can overflow the stack."""

import json
from typing import Any

from docmt_tf.limits import MAX_NESTING

_TOO_DEEP = f"it is nested over {MAX_NESTING} levels deep"


def parse_json(text: str | bytes) -> Any:
    """Raises a `ValueError` for any fault."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [x.values() if isinstance(x, dict) else x for x in level if _is_nest(x)]
        if not containers:
            return value
        level = [item for container in containers for item in container]
    raise ValueError(_TOO_DEEP)


def _is_nest(value: object) -> bool:
    return isinstance(value, dict | list)
