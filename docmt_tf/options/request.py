"""What a caller may ask of one translation. Unlike a config, it is not saved with a model."""

import dataclasses
from typing import Any

from docmt_tf.config import FORMAL, INFORMAL, ModelConfig
from docmt_tf.options import Options, option, require

AUTO, FREE = "auto", "free"


@dataclasses.dataclass(frozen=True)
class RequestOptions(Options):
    """For each request, so also with an export or a server"""

    use_context: bool = option(True, "--nouse_context translates each sentence alone.")
    formality: str | None = option(
        None,
        "The form of address. auto settles one for each document, and is the default of a model "
        "that was trained for it; free leaves each sentence to the model.",
        choices=(FORMAL, INFORMAL, AUTO, FREE),
    )
    glossary: Any = option(  # noqa: RUF009 - in Python, also a dict or a Glossary
        None, "A TSV, CSV or TBX file. A term without a target stays as it is."
    )
    translation_memory: Any = option(  # noqa: RUF009 - in Python, also a list
        None, "A comma list of TMX, XLIFF or PO files, whose reviewed translations are reused."
    )
    control: str | None = option(None, "A value of --train_controls, to translate in that manner.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require(not (self.formality and self.control), "Give --formality or --control, not both.")

    def encoded(self, **changes: str | None) -> str:
        """As the `options` input of a graph takes them, but for the glossary; usually empty."""
        values = {"formality": self.formality, "control": self.control} | changes
        lines = [f"{name}={value}" for name, value in values.items() if value]
        return "\n".join(lines if self.use_context else ["use_context=False", *lines])

    def settles_form(self, config: ModelConfig) -> bool:
        """Without context, only if it is asked to: the form would come from other sentences."""
        if self.formality or self.control:
            return self.formality == AUTO
        return config.settles_formality and config.search.use_context and self.use_context

    def check_against(self, config: ModelConfig) -> None:
        """Refuses what the model was not trained for."""
        if self.formality == AUTO and {FORMAL, INFORMAL} <= set(config.controls):
            require(
                config.settles_formality,
                f"--formality=auto cannot tell the forms of address in {config.target_language}.",
            )
        elif (value := self.formality or self.control) and self.formality != FREE:
            require(
                value.lower() in config.controls,
                f"This model was not trained for --{'formality' if self.formality else 'control'}="
                f"{value}; its controls are: {', '.join(config.controls) or 'none'}. Use a "
                "bundled model such as en-de, or fine-tune it with --train_controls.",
            )
