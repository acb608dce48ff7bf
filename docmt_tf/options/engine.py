"""How a loaded model is run. No model remembers this, and no export takes it."""

import dataclasses

from docmt_tf.options import Options, option
from docmt_tf.runtime import core_count

INT8 = "int8"
TRAINING_PRECISIONS = "bfloat16", "float16"
PRECISIONS = "float32", INT8, *TRAINING_PRECISIONS
EXPORTS_ARE_FLOAT = (
    "--precision=int8 needs the model itself: exports and servers are plain TensorFlow."
)


@dataclasses.dataclass(frozen=True)
class EngineOptions(Options):
    """Speed"""

    precision: str = option(
        "float32",
        "int8 translates and scores with a quantised Transformer, on the CPU. bfloat16 and float16 "
        "are for training only.",
        choices=PRECISIONS,
    )
    decode_workers: int | None = option(
        None,
        "Batches that are translated at once; by default one, or in int8 one for each core.",
        least=1,
        most=1024,
    )

    @property
    def workers(self) -> int:
        """TensorFlow spreads a float32 product over the cores by itself."""
        return self.decode_workers or (core_count() if self.precision == INT8 else 1)
