"""What a second run and a large translation memory cost, as whole commands.

python -m benchmarks.second_run corpora/ted-en-de/train.en corpora/tatoeba-en-de/train
"""

import argparse
import gzip
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.commands import DOCMT, measure

SENTENCES, PER_PARAGRAPH, ENTRIES = 2000, 4, 100_000


def seconds(folder: Path, sentences: Sequence[str], output: str, *flags: str) -> float:
    starts = range(0, len(sentences), PER_PARAGRAPH)
    text = "\n\n".join(" ".join(sentences[at : at + PER_PARAGRAPH]) for at in starts)
    (folder / "in.md").write_text(text + "\n", "utf-8")
    paths = f"--input={folder}/in.md", f"--output={folder}/{output}.md"
    return measure([*DOCMT, "--mode=translate", "--model=en-de", *paths, *flags]).seconds


def write_memory(path: Path, corpus: str) -> None:
    sides = (gzip.decompress(Path(f"{corpus}.{x}.gz").read_bytes()) for x in ("en", "de"))
    pairs = zip(*(escape(side.decode()).split("\n") for side in sides), strict=True)
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>\n'
    units = "".join(itertools.starmap(unit.format, itertools.islice(pairs, ENTRIES)))
    path.write_text(f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>', "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="one sentence a line")
    parser.add_argument("corpus", help="with .en.gz and .de.gz, for the memory")
    flags = parser.parse_args()
    lines = flags.text.read_text("utf-8").splitlines()
    text, spare = lines[:SENTENCES], iter(lines[SENTENCES:])
    changed = [next(spare) if at % 100 == 50 else line for at, line in enumerate(text)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_memory(folder / "memory.tmx", flags.corpus)
        memory = f"--translation_memory={folder}/memory.tmx"
        seconds(folder, text[:1], "traced")
        start_up = seconds(folder, text[:1], "line")
        first, second = (seconds(folder, own, "whole") - start_up for own in (text, changed))
        print(f"Less {start_up:.1f} s of start-up: {first:.1f} s, and then {second:.1f} s")
        print(f"Indexing: {seconds(folder, text[:1], 'indexed', memory) - start_up:.1f} s")
        half = text[: SENTENCES // 2]
        plain, recalling = seconds(folder, half, "plain"), seconds(folder, half, "known", memory)
        print(f"{len(half)} sentences: {plain:.1f} s, and with the memory {recalling:.1f} s")


if __name__ == "__main__":
    main()
