"""How a loaded model is run. No model remembers this, and no export takes it."""

import dataclasses

from docmt_tf.config import ModelConfig
from docmt_tf.options import Options, option
from docmt_tf.registry import CONTEXTS
from docmt_tf.runtime import core_count

AUTO, FLOAT32, INT8 = "auto", "float32", "int8"
TRAINING_PRECISIONS = "bfloat16", "float16"
PRECISIONS = AUTO, FLOAT32, INT8, *TRAINING_PRECISIONS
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
        "Batches that are translated at once; by default one for each core in int8, else one.",
        least=1,
        most=1024,
    )

    def quantizes(self, config: ModelConfig, has_gpu: bool) -> bool:
        """A user's own network or mechanism may read weights that an int8 model has dropped."""
        is_ours = config.network.architecture == "transformer"
        is_ours &= CONTEXTS.family(config.context.context) == config.context.context
        return self.precision == INT8 or (self.precision == AUTO and is_ours and not has_gpu)

    def workers(self, is_int8: bool) -> int:
        """TensorFlow spreads a float32 product over the cores by itself."""
        return self.decode_workers or (core_count() if is_int8 else 1)
