"""Stand-in translators, and files in the current folder."""

from pathlib import Path

import pytest


def shout(documents):
    return [[sentence.upper() for sentence in document] for document in documents]


def never(documents):
    pytest.fail("The model was loaded.")


def write(name, content="Hello.\n"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(x.relative_to(folder)): x.read_text("utf-8", "replace") for x in files}


def mode_of(name):
    return Path(name).stat().st_mode & 0o777
