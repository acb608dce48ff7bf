"""Translates through a TF Serving REST endpoint. Needs no TensorFlow."""

from collections.abc import Sequence
from typing import Any

from docmt_tf.backends.backend import BY_LINE, Options, Reply, for_each
from docmt_tf.backends.description import DescribedBackend, MissingSignatureError
from docmt_tf.backends.endpoint import Endpoint, TooMuchWorkError
from docmt_tf.errors import UserError

# Seconds of work for a small server, which allows a request 30. It is also the
# max_batch_size of savedmodels/batching.config, since every sentence may be a document.
SENTENCES_PER_REQUEST = 32


class ServerBackend(DescribedBackend):
    sentences_per_call = SENTENCES_PER_REQUEST

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self._description = self._ask_for_description()
        super().__init__(self._description, self._endpoint.name)

    def fingerprint(self) -> str | None:
        return self._description if self._names_its_weights else None

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        """A request that is too much for the server is halved, down to single documents."""
        try:
            return super().__call__(documents, options) if documents else []
        except TooMuchWorkError:
            if len(documents) == 1:
                raise
        middle = len(documents) // 2
        each = options and for_each(documents, options)
        return self(documents[:middle], each[:middle]) + self(documents[middle:], each[middle:])

    def _predict(self, signature: str, **inputs: list[str]) -> Any:
        outputs = self._endpoint.predict(signature, **inputs)
        if "documents" in inputs and not _are_translations(outputs, len(inputs["documents"])):
            raise self._not_ours(
                "its reply lacks a translation, a score and a status for each document"
            )
        return outputs

    def _ask_for_description(self) -> str:
        try:
            outputs = self._endpoint.predict("describe", rows=[""])
        except MissingSignatureError:
            raise self._not_ours("it has no `describe` signature") from None
        match outputs:
            case [str(description)]:
                return description
        raise self._not_ours("it has no description")

    def _not_ours(self, reason: str) -> UserError:
        return UserError(f"{self._endpoint.name} does not serve an export of docmt_tf: {reason}.")


def _are_translations(outputs: Any, count: int) -> bool:
    match outputs:
        case {"translations": [*texts], "scores": [*scores], "status": [*status]}:
            columns = [texts, *(outputs[name] for name in BY_LINE if name in outputs)]
            return (
                all(
                    isinstance(own, list) and len(own) == count
                    for own in (scores, status, *columns)
                )
                and all(isinstance(text, str) for own in columns for text in own)
                and all(isinstance(code, int) for code in status)
            )
    return False
