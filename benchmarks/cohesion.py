"""Does a text's recurring term get one translation, and what does `--settle_terms` change?

python -m benchmarks.cohesion corpora/ted-en-de/dev
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from docmt_tf import Translator
from docmt_tf.backends.cohesion import recurring_terms, renderings
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.evaluation.metrics import bleu
from docmt_tf.storage.locations import default_cache_dir


def varied(translator: Translator, sources: Sequence[str], targets: Sequence[str]) -> list[bool]:
    """For each recurring term, whether it has several renderings."""
    links = dict(enumerate(translator.link_words(zip(sources, targets, strict=True))))
    terms = recurring_terms(sources, translator.config.source_language)
    return [len(renderings(mentions, targets, links)) > 1 for mentions in terms.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", default="en-de")
    flags = parser.parse_args()
    translator = Translator.load(flags.model, cache_dir=default_cache_dir())
    paths = (Path(f"{flags.corpus}.{end}") for end in (*translator.config.language_pair, "docids"))
    documents = list(read_corpus(CorpusFiles(*filter(Path.exists, paths))))
    references = [document.target for document in documents]
    translator.translate([["Hello."]])
    translator.link_words([("Hello.", "Hallo.")])
    systems: dict[str, list] = {"references": references, "first pass": [], "second pass": []}
    first = second = 0.0
    for document in documents:
        start = time.perf_counter()
        drafts = translator.translate_checked([document.source])
        middle = time.perf_counter()
        settled, _ = translator.settle_terms([document.source], drafts)
        first, second = first + middle - start, second + time.perf_counter() - middle
        for name, (own,) in ("first pass", drafts), ("second pass", settled):
            systems[name].append([translation.text for translation in own])
    for name, targets in systems.items():
        pairs = zip(documents, targets, strict=True)
        terms = [x for document, own in pairs for x in varied(translator, document.source, own)]
        score = bleu(targets, [references], translator.config.target_language)
        print(f"{name}: {sum(terms)} of {len(terms)} terms vary; BLEU {score:.2f}")
    print(f"The second pass takes {100 * second / first:.0f}% of the first's time.")


if __name__ == "__main__":
    main()
