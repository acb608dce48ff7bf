"""Decoding time against CTranslate2, transformers and ourselves without context.

python -m benchmarks.decoding float32 int8 --test_set=corpora/ted-en-de/test
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

from benchmarks.contest import Contestant, peer_python, race, ratio
from docmt_tf.documents.corpus import CorpusFiles, read_corpus
from docmt_tf.documents.output_file import write_output
from docmt_tf.evaluation.metrics import bleu

T5 = {"model": "google-t5/t5-small", "prefix": "translate English to German: "}
CONTESTS = ("float32", "int8", "transformers", "shortlist", "context", "repair", "memory")


def ours(name: str, model: str, **options: Any) -> Contestant:
    return Contestant(name, "decode_ours", {"model": model, **options})


def peer(library: str, **settings: Any) -> Contestant:
    name = "-".join([library, *map(str, settings.values())])
    return Contestant(name, f"decode_{library}", T5 | settings, peer_python("decoding"))


def ctranslate2(compute_type: str, batch_size: int, workers: int) -> Contestant:
    return peer("ctranslate2", compute_type=compute_type, batch_size=batch_size, workers=workers)


def contestants(options: argparse.Namespace, contest: str | None = None) -> list[Contestant]:
    """The first is compared with each of the others."""
    contest = contest or options.contest
    model, sizes = options.model, options.peer_batch_sizes
    alone = ours("no-context", model, use_context=False, shortlist=True)
    if contest == "context":
        return [ours("context", model), alone]
    if contest == "repair":
        return [ours("context", model), ours("no-repair", model, repair=False)]
    if contest == "memory":
        return [ours("memory", model), ours("sentence", options.sentence_model)]
    if contest == "shortlist":
        return [alone, ours("no-shortlist", model, use_context=False, shortlist=False)]
    if contest == "transformers":
        return [alone, *(peer(contest, batch_size=size) for size in sizes)]
    peers = [ctranslate2(contest, *way) for way in itertools.product(sizes, options.peer_workers)]
    t5 = ours("t5-small", T5["model"], target_language="de")
    return [alone if contest == "int8" else t5, *peers]


def read_test_set(options: argparse.Namespace) -> tuple[list[list[str]], list[str]]:
    """The documents to translate, and a reference for each sentence."""
    files = CorpusFiles(*(Path(f"{options.test_set}.{end}") for end in ("en", "de", "docids")))
    documents, kept = list(read_corpus(files)), slice(options.sentences_per_document)
    sources = [list(document.source[kept]) for document in documents]
    references = [line for document in documents for line in document.target[kept]]
    if size := options.one_document:
        return [list(itertools.chain(*sources))[:size]], references[:size]
    return sources, references


def main(options: argparse.Namespace) -> None:
    sources, references = read_test_set(options)
    everyone: dict[str, Contestant] = {}  # One that is in several contests runs only once.
    contests = [
        [everyone.setdefault(entry.name, entry) for entry in contestants(options, contest)]
        for contest in options.contests
    ]
    race(list(everyone.values()), sources, options.rounds)
    print(f"{len(references)} sentences in {len(sources)} document(s)")
    for name, contestant in everyone.items():
        lines = contestant.results[0]["output"]
        score = bleu([lines], [[references]])
        print(f"{name}: {min(contestant.seconds):.1f} s at best, BLEU {score:.2f}")
        if options.output:
            write_output(str(options.output / name), "".join(f"{line}\n" for line in lines))
    for first, *others in contests:
        for other in others:
            print(f"{first.name} / {other.name}: {ratio(first.seconds, other.seconds)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contests", nargs="+", choices=CONTESTS)
    parser.add_argument("--test_set", required=True, help="the path before .en, .de and .docids")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--sentence_model", help="what the memory model started from")
    parser.add_argument("--sentences_per_document", type=int)
    parser.add_argument("--one_document", type=int, help="join this many sentences into one")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer_batch_sizes", type=int, nargs="+", default=[16, 32, 64, 128])
    parser.add_argument("--peer_workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--output", type=Path, help="a folder for each contestant's translations")
    main(parser.parse_args())
