import dataclasses
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from protocol import serve

from docmt_tf.cli.flags import parse_flags
from docmt_tf.corpora.corpus import CorpusFiles
from docmt_tf.models.stored_model import create_model
from docmt_tf.training.cluster import Cluster
from docmt_tf.training.examples.batches import Batches
from docmt_tf.training.job import TrainingJob
from docmt_tf.training.preparation import Preparation
from docmt_tf.training.updater import Updater, UpdateState

SETTINGS = {
    "width": 256,
    "encoder_layers": 3,
    "decoder_layers": 3,
    "heads": 4,
    "feed_forward_width": 1024,
    "vocabulary_size": 8000,
    "batch_size": 3072,
    "bucket_width": 1,
    "max_length": 100,
}


@dataclasses.dataclass
class TimedInput:
    batches: Iterator
    element_spec: Any
    waited: float = 0.0

    def __next__(self) -> Any:
        started = time.perf_counter()
        batch = next(self.batches)
        self.waited += time.perf_counter() - started
        return batch


def load(source: str, target: str, pieces: str, flags: Sequence[str] = ()) -> Callable:
    """Also writes the corpus as `pieces`, so that the peer trains on the same tokens."""
    cluster = Cluster()
    files = CorpusFiles(Path(source), Path(target), sentences_only=True)
    job = TrainingJob(Path(tempfile.gettempdir()), [files], parse_flags([*flags]) or SETTINGS)
    preparation = Preparation(job)
    blueprint = preparation.blueprint(None)
    vocabulary = blueprint.vocabulary
    for side in ("source", "target"):
        text = [line for document in job.read(files) for line in getattr(document, side)]
        rows = vocabulary.source.ragged(text).to_list()
        Path(pieces, side).write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    Path(pieces, "ids").write_text("".join(f"{token}\n" for token in range(4, len(vocabulary))))

    with cluster.strategy.scope():
        model = create_model(blueprint.config, vocabulary)
    updater, state = Updater(model, model.stages()[0], job.config, cluster), UpdateState()
    batches = Batches(preparation.training_set(blueprint), job.config, vocabulary.unknown_id)
    distributed: Any = cluster.distribute(lambda *replicas: batches.dataset(0, *replicas))

    def train(steps: int) -> dict[str, float]:
        timed: Any = TimedInput(distributed, distributed.element_spec)
        tokens = sum(updater.step(timed, 1e-4, state).tokens for _ in range(steps))
        return {"tokens": tokens, "waited": timed.waited}

    train(2)
    return train


serve(load)
