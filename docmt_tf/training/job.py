"""A request to train, as plain data."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from docmt_tf.documents.corpus import CorpusFiles, read_corpus
from docmt_tf.documents.document import Document
from docmt_tf.training.config import SetupConfig, TrainingConfig


def default_cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "docmt_tf"


@dataclasses.dataclass(frozen=True)
class TrainingJob:
    model_dir: Path
    corpora: Sequence[CorpusFiles]
    # Flag names and values. Those of the model that are left out come from `start`, or from
    # the run that is resumed.
    settings: Mapping[str, Any]
    weights: Sequence[float] = ()
    dev: CorpusFiles | None = None
    start: str | None = None
    cache_dir: Path = dataclasses.field(default_factory=default_cache_dir)

    @property
    def setup(self) -> SetupConfig:
        return SetupConfig.of(self.settings)

    @property
    def config(self) -> TrainingConfig:
        return TrainingConfig.of(self.settings)

    @property
    def reader_options(self) -> dict[str, Any]:
        names = ("source_language", "target_language", "encoding")
        return {name: self.settings.get(name) for name in names}

    def read(self, files: CorpusFiles) -> Iterator[Document]:
        return read_corpus(files, **self.reader_options)
