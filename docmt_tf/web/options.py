"""Where the server listens, who may call it, and how much it takes. Needs no extra."""

import dataclasses
import importlib.util
import ipaddress
import os
from pathlib import Path

from docmt_tf.options import Options, option, require
from docmt_tf.storage.text_file import read_text

KEY_VARIABLE = "DOCMT_API_KEY"
_SHORTEST_KEY = 16
_EXTRA = "fastapi", "prometheus_client", "python_multipart", "uvicorn"


@dataclasses.dataclass(frozen=True)
class ServerOptions(Options):
    """Serving over HTTP"""

    host: str = option("127.0.0.1", "Where serve listens. Any but loopback needs an API key.")
    port: int = option(5000, "Its port; 0 takes a free one.", least=0, most=65535)
    api_key_file: str | None = option(
        None, f"Has one API key a line, for one client each. {KEY_VARIABLE} may hold them instead."
    )
    max_request_bytes: int = option(131_072, "A larger request for text gets 413.", least=1)
    max_file_bytes: int = option(10_000_000, "A larger upload gets 413.", least=1)
    max_requests: int = option(64, "With so many in hand, a request for text gets 429.", least=1)
    max_files: int = option(16, "With so many in hand, an upload gets 429.", least=1)
    source_language: str | None = option(None, "Of a model that does not know its own.")
    target_language: str | None = option(None, "Of a model that does not know its own.")

    def check(self) -> None:
        """Refuses a server that could not start, or would be open to other machines."""
        require(
            all(map(importlib.util.find_spec, _EXTRA)),
            "--mode=serve needs an extra. In the clone, run: pip install '.[serve]'",
        )
        require(
            self.keys() or is_loopback(self.host),
            f"--host={self.host} lets other machines in, so it needs an API key. Give "
            f"--api_key_file, or set {KEY_VARIABLE}.",
        )

    def keys(self) -> list[str]:
        file = self.api_key_file
        keys = (read_text(Path(file)) if file else os.environ.get(KEY_VARIABLE, "")).split()
        require(keys or not file, f"--api_key_file={file} has no key.")
        require(
            all(len(key) >= _SHORTEST_KEY and key.isascii() for key in keys),
            f"Each API key in {file or KEY_VARIABLE} needs {_SHORTEST_KEY} or more ASCII "
            "characters, and no space. To make one, run: openssl rand -hex 16",
        )
        return keys


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
