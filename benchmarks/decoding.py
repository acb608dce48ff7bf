"""Decoding time against CTranslate2, transformers and ourselves without context.

python -m benchmarks.decoding default context --test_set=corpora/ted-en-de/test
"""

import argparse
import functools
import itertools
from pathlib import Path
from typing import Any

from benchmarks.contest import Contestant, peer_python, race, ratio
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.evaluation.metrics import bleu
from docmt_tf.storage.output_file import write_output

TASK = "translate English to German: "
CONTESTS = (
    *("default", "int8", "beam4", "float32", "transformers"),  # Against a peer.
    *("context", "shortlist", "repair", "memory"),
)


def ours(name: str, model: str, **options: Any) -> Contestant:
    return Contestant(name, "decode_ours", {"model": model, **options})


def peer(library: str, base: str, **settings: Any) -> Contestant:
    name = "-".join([library, *map(str, settings.values())])
    settings |= {"model": base, "prefix": TASK}
    return Contestant(name, f"decode_{library}", settings, peer_python("decoding"))


def contestants(options: argparse.Namespace, contest: str | None = None) -> list[Contestant]:
    """The first is compared with each of the others."""
    contest = contest or options.contest
    model, base, sizes = options.model, options.base, options.peer_batch_sizes
    engine = {"precision": options.precision, "decode_workers": options.decode_workers}
    usual, alone = (
        ours("context", model, **engine),
        ours("no-context", model, use_context=False, **engine),
    )
    if contest == "context":
        return [usual, alone]
    if contest == "repair":
        return [usual, ours("no-repair", model, repair=False, **engine)]
    if contest == "memory":
        return [ours("memory", model, **engine), ours("sentence", options.sentence_model, **engine)]
    if contest == "shortlist":
        return [alone, ours("no-shortlist", model, use_context=False, shortlist=False, **engine)]
    if contest == "transformers":
        return [alone, *(peer(contest, base, batch_size=size) for size in sizes)]
    compute_type = "float32" if contest == "float32" else "int8"
    ctranslate2 = functools.partial(peer, "ctranslate2", base, compute_type=compute_type)
    peers = [
        ctranslate2(beam_size=beam, batch_size=size, workers=workers)
        for beam, size, workers in itertools.product(
            options.peer_beams, sizes, options.peer_workers
        )
    ]
    first = {
        "default": usual,
        "int8": alone,
        "beam4": ours("beam4", model, use_context=False, beam_size=4, beam_margin=0, **engine),
        "float32": ours("base", base, target_language="de", **engine | {"precision": "float32"}),
    }
    return [first[contest], *peers]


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
        peak = contestant.results[-1]["peak_megabytes"]
        score = bleu([lines], [[references]])
        print(f"{name}: {min(contestant.seconds):.1f} s at best, BLEU {score:.2f}, {peak} MB")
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
    parser.add_argument("--base", default="google-t5/t5-small", help="what the peers run")
    parser.add_argument("--precision", default="auto", help="of --model")
    parser.add_argument("--decode_workers", type=int)
    parser.add_argument("--sentence_model", help="what the memory model started from")
    parser.add_argument("--sentences_per_document", type=int)
    parser.add_argument("--one_document", type=int, help="join this many sentences into one")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer_batch_sizes", type=int, nargs="+", default=[16, 32, 64, 128])
    parser.add_argument("--peer_beams", type=int, nargs="+", default=[4])
    parser.add_argument("--peer_workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--output", type=Path, help="a folder for each contestant's translations")
    main(parser.parse_args())
