"""Stand-in translators, and files in the current folder."""

from pathlib import Path

import pytest

from docmt_tf.documents import Mark, Translation
from docmt_tf.files.file_translation import Model, translate_files


def shout(documents):
    return [[sentence.upper() for sentence in document] for document in documents]


def never(documents):
    pytest.fail("The model was loaded.")


def translate_with(input, output, translate, options, fingerprint=None):
    """`translate_files`, for a stand-in that gives plain strings or whole translations."""

    def checked(documents):
        results = translate(documents)
        return [[Translation(x) if isinstance(x, str) else x for x in xs] for xs in results]

    def stream(items, _):
        for item in items:
            if item is not Mark.PAUSE:
                yield item if item is Mark.END else checked([[item]])[0][0]

    model = Model(checked, stream, lambda pairs: [()] * len(pairs), lambda: fingerprint)
    translate_files(input, output, model, options)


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
