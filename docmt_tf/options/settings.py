"""The options of one call, typed. Flags by name become this at the library's edge."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from docmt_tf.config import ModelChanges, ModelConfig
from docmt_tf.options import Changes
from docmt_tf.options.engine import EngineOptions
from docmt_tf.options.request import RequestOptions
from docmt_tf.options.training import SetupConfig, TrainingConfig


@dataclasses.dataclass(frozen=True)
class Settings:
    """A model and a run remember some options, so of those it matters which were given."""

    model: ModelChanges = dataclasses.field(default_factory=ModelChanges)
    setup: Changes[SetupConfig] = dataclasses.field(default_factory=Changes)
    training: TrainingConfig = dataclasses.field(default_factory=TrainingConfig)
    request: Changes[RequestOptions] = dataclasses.field(default_factory=Changes)
    encoding: str | None = None
    weights: str = "best"  # Of the run that is loaded, or that training starts from.
    record: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # Only for TensorBoard.
    engine: EngineOptions = dataclasses.field(default_factory=EngineOptions)

    @classmethod
    def of(cls, flags: "Settings | Mapping[str, Any]") -> "Settings":
        if isinstance(flags, Settings):
            return flags
        return cls(
            model=ModelChanges.of(flags),
            setup=SetupConfig.changes(flags),
            training=TrainingConfig.of(flags),
            request=RequestOptions.changes(flags),
            encoding=flags.get("encoding"),
            weights=flags.get("weights", "best"),
            record=flags,
            engine=EngineOptions.of(flags),
        )

    def in_languages_of(self, config: ModelConfig) -> Self:
        """Languages that were left open are the model's."""
        languages: dict[str, Any] = config.languages | self.model.languages
        return dataclasses.replace(self, model=dataclasses.replace(self.model, **languages))

    @property
    def reader_options(self) -> dict[str, Any]:
        """The keywords of `read_corpus`."""
        return {
            "source_language": self.model.source_language,
            "target_language": self.model.target_language,
            "encoding": self.encoding,
        }
