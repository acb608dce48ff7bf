"""Scores a model on the short strings of a program's PO or MO catalogue.

python -m benchmarks.labels --model=en-de /usr/share/locale/de/LC_MESSAGES/vlc.mo
"""

import argparse
import random
import re
from pathlib import Path

import polib
from sacrebleu.metrics import CHRF

ACCESS_KEY = re.compile(r" ?\([_&~]\w\)|[_&~](?=\w)")
PLAIN = re.compile(r"[^\W\d_](?:[^\W_]|[ ,.:?!'’()-])+")


def read_labels(catalogue: Path, max_words: int) -> dict[str, str]:
    """Without access keys, and without the strings that have placeholders or markup."""
    read = polib.mofile if catalogue.suffix == ".mo" else polib.pofile
    labels: dict[str, str] = {}
    for entry in read(str(catalogue)):
        if entry.obsolete or "fuzzy" in entry.flags or "\n" in entry.msgid:
            continue
        source, target = (plain(ACCESS_KEY.sub("", x, 1)) for x in (entry.msgid, entry.msgstr))
        if PLAIN.fullmatch(source) and PLAIN.fullmatch(target) and len(source.split()) <= max_words:
            labels.setdefault(source, target)
    return labels


def plain(text: str) -> str:
    """Catalogues differ in their typography, which is not what is measured."""
    text = " ".join(text.replace("…", "...").replace("’", "'").split())
    return re.sub(r" (?=[:?!]|\.\.\.)", "", text)


def scores(translations: list[str], references: list[str]) -> tuple[float, float]:
    """chrF, and the percentage of exact matches."""
    translations = list(map(plain, translations))
    exact = sum(map(str.__eq__, translations, references))
    return CHRF().corpus_score(translations, [references]).score, 100 * exact / len(references)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--count", type=int, default=1000, help="the size of a fixed sample")
    parser.add_argument("--max_words", type=int, default=6)
    parser.add_argument("--output", type=Path, help="takes source, translation and reference")
    flags = parser.parse_args()
    if not flags.catalogue.is_file():
        parser.error(f"There is no file {flags.catalogue}.")
    labels = sorted(read_labels(flags.catalogue, flags.max_words).items())
    labels = random.Random(0).sample(labels, min(len(labels), max(flags.count, 0)))
    if not labels:
        parser.error(f"{flags.catalogue} has no translated labels.")
    sources, references = map(list, zip(*labels, strict=True))

    from docmt_tf import Translator

    documents = Translator.load(flags.model).translate([[source] for source in sources])
    translations = [translation for (translation,) in documents]
    chrf, exact = scores(translations, references)
    print(f"{len(labels)} labels: chrF {chrf:.1f}, exact {exact:.1f}%")
    if flags.output:
        rows = zip(sources, translations, references, strict=True)
        flags.output.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
