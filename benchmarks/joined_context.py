"""What --joined_context costs a sentence model in time, and what it does to BLEU.

python -m benchmarks.joined_context corpora/ted-en-de/test --target_language=de
"""

import argparse
import time
from pathlib import Path

from benchmarks.contest import ratio, warm_up
from docmt_tf import Translator
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.evaluation.comparison import compare, format_comparison
from docmt_tf.evaluation.hypotheses import System
from docmt_tf.storage.locations import default_cache_dir


def main(options: argparse.Namespace) -> None:
    language, ends = options.target_language, ("en", options.target_language, "docids")
    documents = list(read_corpus(CorpusFiles(*(Path(f"{options.corpus}.{x}") for x in ends))))
    translators = {
        name: Translator.load(
            options.model, target_language=language, cache_dir=default_cache_dir(), **search
        )
        for name, search in (("alone", {}), ("joined", {"joined_context": True}))
    }
    for translator in translators.values():
        warm_up(translator)
    seconds: dict[str, list[float]] = {name: [] for name in translators}
    systems = {}
    for name in [*translators] * options.rounds:
        started = time.perf_counter()
        systems[name] = System(name, translators[name].translate(d.source for d in documents))
        seconds[name].append(time.perf_counter() - started)
    references = [[document.target for document in documents]]
    print(format_comparison(compare([*systems.values()], references, target_language=language)))
    alone, joined = seconds.values()
    print(f"Alone: {min(alone):.1f} s. Joined: {ratio(joined, alone)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--target_language", required=True)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--rounds", type=int, default=3)
    main(parser.parse_args())
