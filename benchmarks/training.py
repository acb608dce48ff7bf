"""Training speed against OpenNMT-tf, in real target tokens a second.

python -m benchmarks.training corpora/europarl-en-de/train.en corpora/europarl-en-de/train.de
"""

import argparse
import statistics
import tempfile

from benchmarks.contest import Contestant, peer_python, race, ratio


def speeds(contestant: Contestant) -> list[float]:
    return [result["output"]["tokens"] / result["seconds"] for result in contestant.results]


def main(options: argparse.Namespace, pieces: str) -> None:
    corpus = {"source": options.source, "target": options.target, "pieces": pieces}
    ours = Contestant("docmt_tf", "train_ours", corpus)
    peers = [
        Contestant(
            f"OpenNMT-tf, oneDNN {'on' if onednn else 'off'}",
            "train_opennmt",
            {"pieces": pieces, "onednn": onednn},
            peer_python("opennmt"),
        )
        for onednn in map(bool, options.peer_onednn)
    ]
    race([ours, *peers], options.steps, options.rounds)
    for contestant in (ours, *peers):
        print(f"{contestant.name}: {statistics.median(speeds(contestant)):,.0f} tokens a second")
    for peer in peers:
        print(f"ours / {peer.name}: {ratio(speeds(ours), speeds(peer))}")
    waited = sum(result["output"]["waited"] for result in ours.results) / sum(ours.seconds)
    print(f"waiting for input: {waited:.1%} of the step time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer_onednn", type=int, nargs="+", default=[1, 0])
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), scratch)
