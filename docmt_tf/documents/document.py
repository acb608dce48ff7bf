"""The unit of every corpus."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Document:
    """Sentences and their translations, aligned by position.

    A pair with a blank side keeps its place, so its neighbours never look adjacent.
    """

    id: str
    source: tuple[str, ...]
    target: tuple[str, ...]
