"""The JSON Lines file that lists doubtful translations."""

import json
from collections.abc import Iterator, Sequence

from docmt_tf.documents import Translation


def warning_lines(
    file: str,
    sources: Sequence[str],
    translations: Sequence[Translation],
    first: int,
    locations: Sequence[str],
) -> Iterator[str]:
    """Sentences count from `first` through all documents of the file."""
    pairs = zip(sources, translations, strict=True)
    for number, (source, translation) in enumerate(pairs, first):
        if translation.problems:
            warning = {
                "file": file,
                "sentence": number,
                "source": source,
                "translation": translation.text,
                "problems": list(translation.problems),
            }
            if locations:
                warning["location"] = locations[number - first]
            yield json.dumps(warning, ensure_ascii=False) + "\n"
