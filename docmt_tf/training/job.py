"""A request to train, as plain data."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from docmt_tf.config import ModelConfig
from docmt_tf.documents.corpus import CorpusFiles, read_corpus, reader_options
from docmt_tf.documents.document import Document
from docmt_tf.locations import default_cache_dir
from docmt_tf.training.config import SetupConfig, TrainingConfig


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
    distillation: Sequence[float] = ()  # For each corpus, the share of the loss that `start` sets.

    @property
    def setup(self) -> SetupConfig:
        return SetupConfig.of(self.settings)

    @property
    def config(self) -> TrainingConfig:
        return TrainingConfig.of(self.settings)

    @property
    def reader_options(self) -> dict[str, Any]:
        return reader_options(self.settings)

    def in_languages_of(self, model: ModelConfig) -> "TrainingJob":
        """A file that holds both sides is read in the model's direction, whatever its own."""
        if not any(files.is_one_file for files in [*self.corpora, *filter(None, [self.dev])]):
            return self
        return dataclasses.replace(self, settings={**model.languages, **self.settings})

    def read(self, files: CorpusFiles) -> Iterator[Document]:
        return read_corpus(files, **self.reader_options)
