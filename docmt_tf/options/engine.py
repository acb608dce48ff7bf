"""How a loaded model is run. No model remembers this, and no export takes it."""

import dataclasses

from docmt_tf.config import ModelConfig
from docmt_tf.options import Options, option
from docmt_tf.runtime import core_count

AUTO, FLOAT32, INT8 = "auto", "float32", "int8"
TRAINING_PRECISIONS = "bfloat16", "float16"
PRECISIONS = AUTO, FLOAT32, INT8, *TRAINING_PRECISIONS
_MOST_WORKERS = 8  # Each has a batch in memory, and they share Python's lock.
EXPORTS_ARE_FLOAT = (
    "--precision=int8 needs the model itself: exports and servers are plain TensorFlow."
)


@dataclasses.dataclass(frozen=True)
class EngineOptions(Options):
    """Speed"""

    precision: str = option(
        AUTO,
        "auto is int8 where a Transformer translates on a CPU, and float32 for all else. int8 "
        "also scores with the quantised model. bfloat16 and float16 are for training only.",
        choices=PRECISIONS,
    )
    decode_workers: int | None = option(
        None,
        "Batches that are translated at once; by default one, or in int8 one a core, up to 8.",
        least=1,
        most=1024,
    )

    def quantizes(self, config: ModelConfig, has_gpu: bool) -> bool:
        """In int8, a memory's reads vary with the batch, and a user's own part may lack weights."""
        is_safe = config.network.architecture == "transformer"
        is_safe &= config.context.context in ("concat", "carry")
        return self.precision == INT8 or (self.precision == AUTO and is_safe and not has_gpu)

    def workers(self, is_int8: bool) -> int:
        """TensorFlow spreads a float32 product over the cores by itself."""
        return self.decode_workers or (min(core_count(), _MOST_WORKERS) if is_int8 else 1)
