"""Does a model write the word that its context calls for? Preferring it is easier."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from docmt_tf.documents import Passage
from docmt_tf.evaluation.contrastive import accuracy, format_interval

DocumentTranslator = Callable[[Sequence[Sequence[str]]], list[list[str]]]


def evaluate_written(items: Sequence[Passage], translate: DocumentTranslator) -> dict[str, Any]:
    """The accuracy among the items that can be judged. Each is translated as a document."""
    documents = translate([[*x.source_before, x.source, *x.source_after] for x in items])
    verdicts = (
        _is_right(lines[len(item.source_before)], item.candidates)
        for item, lines in zip(items, documents, strict=True)
    )
    judged = [verdict for verdict in verdicts if verdict is not None]
    return accuracy(judged) if judged else {"items": 0}


def format_written(result: dict[str, Any]) -> str:
    if not result["items"]:
        return "Written: no translation has a word that tells the candidates apart."
    return (
        f"Written: {result['accuracy']:.1f}% ({format_interval(result['interval'])}) of the "
        f"{result['items']} items that can be judged."
    )


def _is_right(translation: str, candidates: Sequence[str]) -> bool | None:
    """None unless it has words of the right candidate alone, or of the wrong ones alone."""
    written, (right, *others) = _words(translation), map(_words, candidates)
    if any(right <= other or other <= right for other in others):  # Only one side could show.
        return None
    has_right = all(written & (right - other) for other in others)
    has_wrong = any(written & (other - right) for other in others)
    return has_right if has_right != has_wrong else None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
