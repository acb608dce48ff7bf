"""Decoding time against CTranslate2, transformers and ourselves without context.

python -m benchmarks.decoding float32 --test_set=corpora/ted-en-de/test
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

from benchmarks.contest import Contestant, peer_python, race, ratio
from docmt_tf.documents.corpus import CorpusFiles, read_corpus
from docmt_tf.evaluation.metrics import bleu

T5 = {"model": "google-t5/t5-small", "prefix": "translate English to German: "}


def ours(name: str, model: str, **options: Any) -> Contestant:
    return Contestant(name, "decode_ours", {"model": model, **options})


def ctranslate2(compute_type: str, batch_size: int, workers: int) -> Contestant:
    settings = {**T5, "compute_type": compute_type, "batch_size": batch_size, "workers": workers}
    name = f"CTranslate2 {compute_type}, batches of {batch_size}, {workers} worker(s)"
    return Contestant(name, "decode_ctranslate2", settings, peer_python("decoding"))


def contestants(options: argparse.Namespace) -> list[Contestant]:
    """The first is compared with each of the others."""
    if options.contest == "context":
        return [ours("context", options.model), ours("none", options.model, use_context=False)]
    if options.contest == "memory":
        return [ours("memory", options.model), ours("sentence", options.sentence_model)]
    shortlisted = ours("shortlist, no context", options.model, use_context=False, shortlist=True)
    if options.contest == "transformers":
        settings = {**T5, "batch_size": 16}
        peer = Contestant("transformers", "decode_transformers", settings, peer_python("decoding"))
        return [shortlisted, peer]
    settings = itertools.product(options.peer_batch_sizes, options.peer_workers)
    peers = [ctranslate2(options.contest, *setting) for setting in settings]
    if options.contest == "int8":
        return [shortlisted, *peers]
    return [ours("T5-small", T5["model"], target_language="de"), *peers]


def main(options: argparse.Namespace) -> None:
    files = CorpusFiles(*(Path(f"{options.test_set}.{end}") for end in ("en", "de", "docids")))
    documents = list(read_corpus(files))
    sources = [document.source[: options.sentences_per_document] for document in documents]
    references = [line for d in documents for line in d.target[: options.sentences_per_document]]
    if options.one_document:
        sources = [list(itertools.chain(*sources))[: options.one_document]]
        references = references[: options.one_document]
    first, *others = everyone = contestants(options)
    race(everyone, sources, options.rounds)
    print(f"{len(references)} sentences in {len(sources)} document(s)")
    for contestant in everyone:
        score = bleu([contestant.results[0]["output"]], [[references]])
        print(f"{contestant.name}: {min(contestant.seconds):.1f} s at best, BLEU {score:.2f}")
    for other in others:
        print(f"{first.name} / {other.name}: {ratio(first.seconds, other.seconds)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contest", choices=["float32", "int8", "transformers", "context", "memory"])
    parser.add_argument("--test_set", required=True, help="the path before .en, .de and .docids")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--sentence_model", help="what the memory model started from")
    parser.add_argument("--sentences_per_document", type=int)
    parser.add_argument("--one_document", type=int, help="join this many sentences into one")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer_batch_sizes", type=int, nargs="+", default=[16, 32, 64])
    parser.add_argument("--peer_workers", type=int, nargs="+", default=[1, 2])
    main(parser.parse_args())
