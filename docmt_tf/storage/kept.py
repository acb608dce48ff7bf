"""A costly result in the run folder, which spares a resumed run from working it out again."""

import json
import logging
from pathlib import Path
from typing import Any

from docmt_tf.storage import atomic
from docmt_tf.storage.integrity import checksum, sealed, unsealed

_log = logging.getLogger(__name__)


class Kept:
    """Holds JSON. It counts as missing if it is damaged, or came from other `inputs`."""

    def __init__(self, path: Path, *inputs: object) -> None:
        self.path, self._key = path, checksum(json.dumps(inputs).encode())

    def read(self) -> Any:
        try:
            key, result = json.loads(unsealed(self.path))
        except (OSError, ValueError):
            return None
        return result if key == self._key else None

    def write(self, result: object) -> None:
        try:
            atomic.write_bytes(self.path, sealed(json.dumps([self._key, result]).encode()))
        except OSError as error:
            _log.warning("%s was not stored (%s).", self.path, error)
