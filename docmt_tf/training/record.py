"""How a run was started, so that resuming it with other flags is noticed."""

import dataclasses
import json
import logging
from typing import Any

from docmt_tf import atomic
from docmt_tf.config import ModelConfig
from docmt_tf.options import require
from docmt_tf.training.config import SetupConfig
from docmt_tf.training.job import TrainingJob

_FILE = "training.json"

_log = logging.getLogger(__name__)


def write_record(job: TrainingJob, corpus_keys: list[str]) -> None:
    record = {
        "model": job.start,
        "setup": dataclasses.asdict(job.setup),
        "training": _settings(job),
        "corpora": corpus_keys,
    }
    atomic.write_text(job.model_dir / _FILE, json.dumps(record, indent=2) + "\n")


def check_resumable(job: TrainingJob, config: ModelConfig, corpus_keys: list[str]) -> None:
    """Refuses flags that would change the model, and reports those that change the training."""
    path = job.model_dir / _FILE
    require(
        path.is_file(),
        f"{job.model_dir} holds a finished model: give it as --model, with a new --model_dir.",
    )
    record: dict[str, Any] = json.loads(path.read_bytes())
    setup = {**record["setup"], "shortlist_from": tuple(record["setup"]["shortlist_from"])}
    conflicts = config.conflicts(job.settings) + SetupConfig(**setup).conflicts(job.settings)
    if job.start not in (None, record["model"]):
        conflicts.append(f"--model={job.start} (it has {record['model']})")
    require(
        not conflicts,
        f"{job.model_dir} cannot be resumed with flags that change its model: "
        f"{', '.join(conflicts)}. Use another --model_dir.",
    )
    for name, value in _settings(job).items():
        if record["training"].get(name, value) != value:
            _log.warning(
                "--%s is %s; the run began with %s.", name, value, record["training"][name]
            )
    if record["corpora"] != corpus_keys:
        _log.warning("The training corpora differ from those that the run began with.")


def _settings(job: TrainingJob) -> dict[str, Any]:
    per_corpus = {"train_weights": list(job.weights), "train_distillation": list(job.distillation)}
    return dataclasses.asdict(job.config) | per_corpus
