"""One sentence in its context, with translations to choose between."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Passage:
    """What a model needs to score `candidates` as translations of `source`.

    Where `target_before` is None, a model that needs it translates `source_before`.
    """

    source_before: tuple[str, ...]
    source: str
    source_after: tuple[str, ...]
    target_before: tuple[str, ...] | None
    candidates: tuple[str, ...]
