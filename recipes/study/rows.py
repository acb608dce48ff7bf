"""The rows of the papers' tables, grouped by the sentence model that they continue."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

CONFIGS = Path(__file__).parents[2] / "configs"


@dataclasses.dataclass(frozen=True)
class Row:
    """A flagfile, with the scores that Agrawal et al. give it on IWSLT 2017 English-Italian."""

    name: str
    published_bleu: float | None = None
    published_ter: float | None = None


@dataclasses.dataclass(frozen=True)
class Network:
    name: str
    title: str
    paper: str
    rows: tuple[Row, ...]  # The sentence model comes first.
    variants: tuple[Row, ...] = ()  # In no paper, and run only when they are named.

    def flagfile(self, row: Row) -> Path:
        return CONFIGS / ("variants" if row in self.variants else self.paper) / f"{row.name}.cfg"

    def with_rows(self, names: Collection[str]) -> "Network":
        sentence, *others = *self.rows, *self.variants
        return dataclasses.replace(self, rows=(sentence, *(x for x in others if x.name in names)))


TRANSFORMER = Network(
    "transformer",
    "Transformer (Agrawal et al., Tables 3 and 4)",
    "agrawal2018",
    (
        Row("transformer_sentence", 29.2, 52.8),
        Row("transformer_prev1", 29.4, 52.5),
        Row("transformer_prev2", 29.8, 51.9),
        Row("transformer_prev3", 29.2, 52.8),
        Row("transformer_next1", 29.7, 51.9),
        Row("transformer_prev1_next1", 30.6, 51.1),
        Row("transformer_prev2_next1", 29.8, 51.4),
        Row("transformer_prev1_target1", 29.5, 52.1),
        Row("transformer_prev2_target1", 29.8, 51.9),
        Row("transformer_prev2_target2", 29.7, 52.1),
        Row("transformer_prev3_target1", 29.2, 52.2),
        Row("transformer_prev3_target2", 28.9, 52.9),
        Row("transformer_prev1_next1_target1", 31.5, 49.7),
        Row("transformer_prev2_next1_target1", 31.1, 50.5),
        Row("transformer_prev2_next1_target2", 30.2, 51.2),
    ),
)
BILSTM = Network(
    "bilstm",
    "BiLSTM (Agrawal et al., Table 2)",
    "agrawal2018",
    (
        Row("bilstm_sentence", 28.2, 52.9),
        Row("bilstm_concat_2to1", 26.3, 53.7),
        Row("bilstm_multi_source_2to1", 28.9, 52.6),
        Row("bilstm_concat_2to2", 25.4, 53.4),
        Row("bilstm_multi_source_2to2", 28.9, 52.5),
    ),
)
GRU = Network(
    "gru",
    "GRU (Maruf and Haffari)",
    "maruf2018",
    (
        Row("sentence"),
        Row("jean"),
        Row("wang"),
        Row("source_memory_to_context"),
        Row("target_memory_to_context"),
        Row("both_memory_to_context"),
        Row("source_memory_to_output"),
        Row("target_memory_to_output"),
        Row("both_memory_to_output"),
    ),
    variants=(Row("both_memory_mean_cells"),),
)
NETWORKS = (TRANSFORMER, BILSTM, GRU)
