"""What a live model, an export and a server have in common. No TensorFlow is needed here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from docmt_tf.config import ModelConfig
from docmt_tf.decoding.limits import Status, too_large
from docmt_tf.errors import UserError

SENTENCES_PER_CALL = 1200  # Enough to fill batches, few enough to bound RAM.

Options = str | Sequence[str]  # For all documents, or for each.
OPTION_NAMES = "use_context", "formality", "control", "term", "name", "target", "remarks", "free"

_Item = TypeVar("_Item")


class Reply(NamedTuple):
    """One document's outputs of `serving_default`."""

    translation: str
    score: float
    status: int
    fallbacks: int = 0  # Only a live model counts them.
    # For each line: translations and their ranking scores, best first.
    alternatives: Sequence[Sequence[tuple[str, float]]] = ()
    problems: str | None = None  # A line for each line; None from an export that does not check.


def replies_of(outputs: Mapping[str, Sequence[Any]]) -> list[Reply]:
    """From the outputs of a signature, by name."""
    texts = outputs["translations"]
    problems = outputs.get("problems", [None] * len(texts))
    rows = zip(texts, outputs["scores"], outputs["status"], problems, strict=True)
    return [Reply(text, score, status, problems=names) for text, score, status, names in rows]


def for_each(documents: Sequence[str], options: Options) -> list[str]:
    return [options] * len(documents) if isinstance(options, str) else list(options)


def signature_call(documents: Sequence[str], options: Options) -> tuple[str, dict[str, list[str]]]:
    """A signature and its inputs. Without options, it is one that every export has."""
    if not options:
        return "serving_default", {"documents": list(documents)}
    return "with_options", {"documents": list(documents), "options": for_each(documents, options)}


def lacks_options(origin: str) -> UserError:
    return UserError(f"{origin} does not know this request's options. Export the model again.")


class Backend(Protocol):
    config: ModelConfig | None  # None: unknown, so documents must go whole.
    sentences_per_call: int

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        """Translates documents of one sentence a line, with `RequestOptions.encoded()`."""


def call_backend(backend: Backend, documents: Sequence[str], options: Sequence[str]) -> list[Reply]:
    """Raises if a document was refused. A user's own backend need not take options."""
    shared = options[0] if len(set(options)) == 1 else options
    replies = backend(documents, shared) if shared else backend(documents)
    for reply in replies:
        if reply.status & Status.UNKNOWN_OPTIONS:
            raise lacks_options("The export")
        if reply.status & Status.TOO_LARGE:
            raise too_large()
    return replies


@runtime_checkable
class Resumable(Backend, Protocol):
    def pass_over(self, documents: Sequence[str]) -> None:
        """Hears of a call that a journal has answered."""

    def fingerprint(self) -> str | None:
        """Differs between backends that could give different replies; None if it cannot tell."""


def in_calls(
    items: Iterable[_Item], size_of: Callable[[_Item], float], budget: int = SENTENCES_PER_CALL
) -> Iterator[list[_Item]]:
    """Consecutive items, as many as fit the budget. One that is larger goes alone."""
    call: list[_Item] = []
    load = 0.0
    for item in items:
        size = size_of(item)
        if call and load + size > budget:
            yield call
            call, load = [], 0.0
        call.append(item)
        load += size
    if call:
        yield call
