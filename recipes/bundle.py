"""Packs an adapter run as a bundled model.

python -m recipes.bundle runs/en-de docmt_tf/bundled/en-de --strength=0.65
"""

import argparse
from pathlib import Path

import numpy as np

from docmt_tf.models.run_folder import OPTIMIZER_PREFIX, RunFolder
from docmt_tf.models.weight_file import write_weights
from docmt_tf.models.weights import Weights


def bundle(run: RunFolder, destination: RunFolder, strength: float) -> None:
    blueprint = run.read_blueprint()
    assert blueprint.base, "Only an adapter can be bundled."
    trained, notes = next(run.sound_checkpoints(skip=OPTIMIZER_PREFIX))
    weights = weakened(trained, blueprint.base.weights, strength)
    # T5's decoder ends as soon as a distance falls in its last bucket, at about 114 tokens.
    # A window is often that long, and the training data hardly ever.
    distances = weights["decoder.relative.table"]
    distances[-1] = distances[-2]
    halved = {name: values.astype(np.float16) for name, values in weights.items()}
    write_weights(destination.best, halved, {"step": notes["step"]})
    destination.write_blueprint(blueprint)


def weakened(trained: Weights, base: Weights, strength: float) -> Weights:
    """Goes only part of the way from the base model, which keeps more of its general quality."""
    weights = dict(trained)
    for name, values in trained.items():
        if name in base:
            weights[name] = base[name] + strength * (values - base[name])
        elif name.endswith(".up"):
            weights[name] = strength * values
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--strength", type=float, default=1.0)
    options = parser.parse_args()
    bundle(RunFolder(options.run), RunFolder(options.destination), options.strength)
