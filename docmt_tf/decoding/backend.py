"""What a live model, an export and a server have in common. No TensorFlow is needed here."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from docmt_tf.config import ModelConfig

SENTENCES_PER_CALL = 1200  # Enough to fill batches, few enough to bound memory.


class Reply(NamedTuple):
    """One document's outputs of `serving_default`."""

    translation: str
    score: float
    status: int
    fallbacks: int = 0  # Only a live model counts them.
    # For each line: translations and their ranking scores, best first.
    alternatives: Sequence[Sequence[tuple[str, float]]] = ()


class Backend(Protocol):
    config: ModelConfig | None  # None: unknown, so documents must go whole.
    sentences_per_call: int

    def __call__(self, documents: Sequence[str]) -> list[Reply]:
        """Translates documents of one sentence a line."""
