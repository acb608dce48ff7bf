"""Packs an adapter run as a bundled model.

python -m recipes.bundle runs/en-de docmt_tf/bundled/en-de
"""

import argparse
import dataclasses
from pathlib import Path

import numpy as np

from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.models.run_folder import OPTIMIZER_PREFIX, Blueprint, RunFolder
from docmt_tf.models.weights import Weights, read_weights, write_weights

SIMILAR_PIECES = 3500
_JOINED_AXIS = {"down": 1, "up": 0, "added": 0}


def bundle(
    run: RunFolder,
    destination: RunFolder,
    strength: float,
    blend: RunFolder | None = None,
    start: RunFolder | None = None,
    rank: int | None = None,
) -> None:
    blueprint = run.read_blueprint()
    assert blueprint.base, "Only an adapter can be bundled."
    trained, notes = next(run.sound_checkpoints(skip=OPTIMIZER_PREFIX))
    depth = blueprint.config.network.decoder_layers
    carrying = range(depth - blueprint.config.context.carrying_layers(depth), depth)
    whole = tuple(f"decoder.blocks.{layer}." for layer in carrying)  # They choose the pronouns.
    weights = weakened(trained, blueprint.base.weights, strength)
    weights |= {name: values for name, values in trained.items() if name.startswith(whole)}
    adapter, base = blueprint.adapter, blueprint.base
    if start:
        begun = start.read_blueprint()
        assert begun.base, "The run must have begun from an adapter."
        weights = stacked(read_weights(start.best)[0], weights)
        adapter, base = begun.adapter, begun.base
    if blend:
        pieces = blend.read_blueprint().vocabulary.pieces
        assert pieces == blueprint.vocabulary.pieces, "Their letters or controls differ."
        weights = mean_of(weights, read_weights(blend.best)[0])
    adapter = dataclasses.replace(adapter, rank=rank or adapter.rank)
    halved = {name: x.astype(np.float16) for name, x in cut_to(adapter.rank, weights).items()}
    write_weights(destination.best, halved, {"step": notes["step"]})
    vocabulary = widened(blueprint.vocabulary, blueprint.base.weights["source_embedding.table"])
    destination.write_blueprint(Blueprint(blueprint.config, vocabulary, adapter, base))


def widened(vocabulary: Vocabulary, embeddings: np.ndarray) -> Vocabulary:
    """Adds to the shortlist the pieces whose embeddings look most like those on it.

    A multilingual model keeps each language's pieces together, so a linear fit finds the words
    that small corpora happen to lack.
    """
    if not vocabulary.shortlist:
        return vocabulary
    directions = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    features = np.pad(directions, [(0, 0), (0, 1)], constant_values=1)
    is_listed = np.isin(np.arange(len(features)), vocabulary.shortlist)
    ridge = features.T @ features + np.eye(features.shape[1])
    likeness = features @ np.linalg.solve(ridge, features.T @ is_listed)
    unlisted = np.flatnonzero(~is_listed)
    similar = unlisted[np.argsort(-likeness[unlisted])[:SIMILAR_PIECES]]
    return vocabulary.with_shortlist(sorted([*vocabulary.shortlist, *similar.tolist()]))


def weakened(trained: Weights, base: Weights, strength: float) -> Weights:
    """Goes only part of the way from the base model, which keeps more of its general quality."""
    weights = dict(trained)
    for name, values in trained.items():
        if name in base:
            weights[name] = base[name] + strength * (values - base[name])
        elif name.endswith(".up"):
            weights[name] = strength * values
    return weights


def stacked(below: Weights, above: Weights) -> Weights:
    """One adapter that does what `above` does on a model into which `below` was merged."""
    joined = {
        name: np.concatenate([below[name], values], _JOINED_AXIS[kind])
        for name, values in above.items()
        if name in below and (kind := name.rpartition(".")[2]) in _JOINED_AXIS
    }
    return below | above | joined


def mean_of(first: Weights, second: Weights) -> Weights:
    """Two runs' factors are unrelated, so it is their products that are averaged."""
    both = stacked(first, second)
    return {
        name: both[name] / np.sqrt(2) if name.endswith((".up", ".down")) else (x + second[name]) / 2
        for name, x in first.items()
    }


def cut_to(rank: int, weights: Weights) -> Weights:
    """Keeps the largest singular values of each product."""
    weights = dict(weights)
    for up in [name for name, x in weights.items() if name.endswith(".up") and len(x) > rank]:
        down = up.removesuffix("up") + "down"
        basis, rest = np.linalg.qr(weights[down].astype(np.float32))
        left, sizes, right = np.linalg.svd(rest @ weights[up], full_matrices=False)
        roots = np.sqrt(sizes[:rank])
        weights[down], weights[up] = basis @ left[:, :rank] * roots, roots[:, None] * right[:rank]
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--strength", type=float, default=1.0)
    parser.add_argument("--blend", type=Path, help="a packed adapter to average it with")
    parser.add_argument("--start", type=Path, help="the packed adapter that was the run's --model")
    parser.add_argument("--rank", type=int, help="what a blend or a start is cut back to")
    flags = parser.parse_args()
    run, destination, blend, start = (
        path and RunFolder(path)
        for path in (flags.run, flags.destination, flags.blend, flags.start)
    )
    bundle(run, destination, flags.strength, blend, start, flags.rank)
