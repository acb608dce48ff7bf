"""How well, and how fast, --mode=align restores a corpus that was run together as prose.

python -m benchmarks.alignment quality --corpus=corpora/ted-en-de/test --target_language=de
python -m benchmarks.alignment time --corpus=corpora/ted-en-de/train --target_language=de
"""

import argparse
import itertools
import json
import random
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import DOCMT, measure
from docmt_tf.alignment.align_files import AlignOptions, Translate, align_files
from docmt_tf.alignment.corpus_output import CorpusOutput
from docmt_tf.corpora.corpus import read_corpus
from docmt_tf.documents import Document


class Side(NamedTuple):
    """What is left of one language: its sentences by their numbers in the corpus, and its prose."""

    sentences: dict[int, str]
    prose: str


def damaged(documents: list[tuple[str, ...]], share: float, chance: random.Random) -> Side:
    """Each document becomes one paragraph, and `share` of the sentences go missing."""
    count = sum(map(len, documents))
    missing = set(chance.sample(range(count), round(share * count)))
    numbers = itertools.count()
    paragraphs = [
        {number: text for text, number in zip(document, numbers) if number not in missing}  # noqa: B905
        for document in documents
    ]
    prose = "".join(" ".join(paragraph.values()) + "\n\n" for paragraph in paragraphs)
    return Side({n: text for paragraph in paragraphs for n, text in paragraph.items()}, prose)


def write_sides(documents: list[Document], folder: Path, share: float, seed: int) -> list[Side]:
    chance = random.Random(seed)
    sides = [
        damaged([document.source for document in documents], share, chance),
        damaged([document.target for document in documents], share, chance),
    ]
    for name, side in zip("ab", sides, strict=True):
        (folder / f"{name}.txt").write_text(side.prose, encoding="utf-8")
    return sides


def letters(text: str) -> str:
    """A quotation mark on the wrong side of a cut does not make a pair wrong."""
    return "".join(filter(str.isalnum, text))


def places(lines: list[str], side: Side) -> Iterator[tuple[int, int]]:
    """Where each written line starts and ends among the side's letters."""
    whole, end = letters(side.prose), 0
    for line in map(letters, lines):
        start = whole.index(line, end)
        end = start + len(line)
        yield start, end


def score(written: list[Document], source: Side, target: Side) -> dict[str, float]:
    """Pairs are right if, alone or with their neighbours, they make up whole reference pairs."""
    edges = []  # For each side and sentence number, its start and end.
    for side in (source, target):
        spans = places(list(side.sentences.values()), side)
        edges.append(dict(zip(side.sentences, spans, strict=True)))
    shared = sorted(edges[0].keys() & edges[1].keys())
    starts = {(edges[0][n][0], edges[1][n][0]): n for n in shared}
    ends = {(edges[0][n][1], edges[1][n][1]): n for n in shared}
    sources = [line for document in written for line in document.source]
    targets = [line for document in written for line in document.target]
    right = found = exact = pieces = 0
    first = previous_end = None
    for here, there in zip(places(sources, source), places(targets, target), strict=True):
        start, end = zip(here, there, strict=True)
        if start in starts or start != previous_end:
            first, pieces = starts.get(start), 0
        pieces, previous_end = pieces + 1, end
        if first is not None and end in ends:
            covered = range(first, ends[end] + 1)
            if all((n in edges[0]) == (n in edges[1]) for n in covered):
                right += pieces
                found += sum(n in edges[0] for n in covered)
                exact += pieces == len(covered) == 1
            first = None
    return {
        "precision": 100 * right / len(sources),
        "recall": 100 * found / len(shared),
        "pairs": len(sources),
        "identical to a reference pair": exact,
        "reference pairs": len(shared),
    }


def remembering(model: str, options: AlignOptions, memory: Path | None) -> Translate:
    """Translates only what `memory` lacks, which is right for a model without context."""
    known = json.loads(memory.read_text()) if memory and memory.exists() else {}

    def translate(documents: list[list[str]]) -> list[list[str]]:
        if new := [text for document in documents for text in document if text not in known]:
            from docmt_tf import Translator

            translator = Translator.load(
                model,
                source_language=options.source_language,
                target_language=options.target_language,
            )
            known.update(zip(new, translator.translate([new])[0], strict=True))
            if memory:
                memory.write_text(json.dumps(known))
        return [[known[text] for text in document] for document in documents]

    return translate


def quality(documents: list[Document], folder: Path, flags: argparse.Namespace) -> None:
    options = AlignOptions(flags.source_language, flags.target_language)
    translate = remembering(flags.model, options, flags.translations) if flags.model else None
    sides = write_sides(documents, folder, flags.missing, flags.seed)
    align_files(f"{folder}/a.txt,{folder}/b.txt", f"{folder}/out", options, translate)
    output = CorpusOutput.at(f"{folder}/out", flags.source_language, flags.target_language)
    figures = score(list(read_corpus(output.files)), *sides)
    print(", ".join(f"{name} {value:.4g}" for name, value in figures.items()))


def time(documents: list[Document], folder: Path, flags: argparse.Namespace) -> None:
    pairs = [pair for x in documents for pair in zip(x.source, x.target, strict=True)]
    command = [*DOCMT, "--mode=align", f"--input={folder}/a.txt,{folder}/b.txt"]
    command += [f"--output={folder}/out", f"--source_language={flags.source_language}"]
    command += [f"--target_language={flags.target_language}"]
    for count in (flags.sentences, 10 * flags.sentences):
        paragraphs = [
            Document("", *zip(*pairs[start : min(start + 100, count)], strict=True))
            for start in range(0, count, 100)
        ]
        write_sides(paragraphs, folder, flags.missing, flags.seed)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        cost = measure(command)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{count:,} sentences: {seconds:.1f} CPU seconds, {cost.megabytes:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["quality", "time"])
    parser.add_argument("--corpus", required=True, help="PREFIX of .xx, .yy and .docids")
    parser.add_argument("--source_language", default="en")
    parser.add_argument("--target_language", required=True)
    parser.add_argument("--missing", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sentences", type=int, default=699, help="The shorter length for time")
    parser.add_argument("--model")
    parser.add_argument("--translations", type=Path, help="Keeps the model's output for next time")
    flags = parser.parse_args()
    corpus = CorpusOutput.at(flags.corpus, flags.source_language, flags.target_language)
    with tempfile.TemporaryDirectory() as folder:
        run = quality if flags.what == "quality" else time
        run(list(read_corpus(corpus.files)), Path(folder), flags)


if __name__ == "__main__":
    main()
