"""The JSON Lines file that lists doubtful translations."""

import itertools
import json
from collections.abc import Iterator, Sequence

from docmt_tf.documents import Translation


def warning_lines(
    file: str,
    documents: Sequence[Sequence[str]],
    translations: Sequence[Sequence[Translation]],
    first: int = 1,
    locations: Sequence[str] = (),
) -> Iterator[str]:
    """Sentences count from `first` through all documents of the file."""
    pairs = zip(itertools.chain(*documents), itertools.chain(*translations), strict=True)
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
