"""Counts faults by kind for 1,000 sentences, with and without context.

python -m benchmarks.faults corpora/ted-en-de/test.en film.en.srt --to_read=runs/faults.txt

A file with a .docids file beside it is a corpus; any other is read as `translate` reads it.
"""

import argparse
import collections
import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.fault_detectors import DETECTORS, faults_of
from docmt_tf import Translator
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.files.file_translation import FileOptions, read_layout

SYSTEMS: dict[str, dict[str, Any]] = {
    "context": {},
    "alone": {"use_context": False},
    "unrepaired": {"repair": False},
}
KINDS = [detector.__name__ for detector in DETECTORS]


class Sentence(NamedTuple):
    source: str
    translation: str
    reported: tuple[str, ...]
    detected: list[str]


def documents_of(path: Path) -> list[list[str]]:
    if (ids := path.with_suffix(".docids")).exists():
        corpus = read_corpus(CorpusFiles(path, path.with_suffix(".de"), ids))
        return [list(document.source) for document in corpus]
    return read_layout(str(path), FileOptions(language="en")).documents


def translated(translator: Translator, documents: list[list[str]]) -> list[Sentence]:
    results = itertools.chain(*translator.translate_checked(documents))
    return [
        Sentence(source, text, problems, faults_of(source, text))
        for source, (text, problems) in zip(itertools.chain(*documents), results, strict=True)
    ]


def row(name: str, system: str, sentences: Sequence[Sentence]) -> str:
    """Each cell has what the detectors found, and in brackets how much of it had no warning."""
    found: collections.Counter[tuple[str, bool]] = collections.Counter(
        (kind, bool(s.reported)) for s in sentences if s.detected for kind in (*s.detected, "any")
    )
    scale = 1000 / len(sentences)
    cells = [
        f"{scale * (found[kind, True] + found[kind, False]):.1f} ({scale * found[kind, False]:.1f})"
        for kind in (*KINDS, "any")
    ]
    warnings = f"{scale * sum(bool(s.reported) for s in sentences):.1f}"
    return f"| {' | '.join([name, system, str(len(sentences)), *cells, warnings])} |"


def to_read(title: str, sentences: Sequence[Sentence], sample: int) -> Iterator[str]:
    """All that a detector or the product doubts, and a random sample of the rest."""
    rest = [s for s in sentences if not (s.detected or s.reported)]
    chosen = [s for s in sentences if s.detected or s.reported]
    for s in chosen + random.Random(0).sample(rest, min(sample, len(rest))):
        yield f"{title}; detected: {','.join(s.detected)}; reported: {','.join(s.reported)}\n"
        yield f"  {s.source}\n  {s.translation}\n"


def main(options: argparse.Namespace) -> None:
    header = ["Text", "System", "Sentences", *KINDS, "any", "Warnings"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    lines: list[str] = []
    for system in options.systems:
        translator = Translator.load(options.model, precision=options.precision, **SYSTEMS[system])
        everything = []
        for path in options.files:
            sentences = translated(translator, documents_of(path))
            name = f"{path.parent.name}/{path.name}"
            print(row(name, system, sentences), flush=True)
            everything += sentences
            lines += to_read(f"{name}, {system}", sentences, options.sample)
            if options.to_read:
                options.to_read.write_text("".join(lines), encoding="utf-8")
        print(row("All", system, everything))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="English")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=["context", "alone"])
    parser.add_argument("--to_read", type=Path, help="a file for the sentences to read")
    parser.add_argument("--sample", type=int, default=25, help="of each file's other sentences")
    main(parser.parse_args())
