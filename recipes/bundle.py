"""Packs an adapter run as a bundled model: its last weights, in half precision.

python -m recipes.bundle runs/en-de en-de
"""

import argparse
from pathlib import Path

import numpy as np

from docmt_tf.locations import BUNDLED
from docmt_tf.models.run_folder import OPTIMIZER_PREFIX, RunFolder
from docmt_tf.models.weight_file import write_weights


def bundle(run: RunFolder, destination: RunFolder) -> None:
    weights, notes = next(run.sound_checkpoints(skip=OPTIMIZER_PREFIX))
    # T5's pretraining targets were all 114 tokens long, and its decoder ends as soon as a
    # distance falls in the last bucket. A window is often that long, the training data hardly ever.
    distances = weights["decoder.relative.table"] = weights["decoder.relative.table"].copy()
    distances[-1] = distances[-2]
    halved = {name: values.astype(np.float16) for name, values in weights.items()}
    write_weights(destination.best, halved, {"step": notes["step"]})
    destination.write_blueprint(run.read_blueprint())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("name")
    options = parser.parse_args()
    bundle(RunFolder(options.run), RunFolder(BUNDLED / options.name))
