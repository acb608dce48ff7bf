"""Translates through a TF Serving REST endpoint. Needs no TensorFlow."""

import logging
from collections.abc import Sequence

from docmt_tf.backends.backend import (
    Options,
    Reply,
    for_each,
    lacks_options,
    replies_of,
    signature_call,
)
from docmt_tf.backends.description import described_config
from docmt_tf.backends.endpoint import Endpoint, MissingSignatureError, TooMuchWorkError
from docmt_tf.config import ModelConfig
from docmt_tf.errors import UserError
from docmt_tf.storage.json_text import parse_json

# Seconds of work for a small server, which allows a request 30. It is also the
# max_batch_size of savedmodels/batching.config, since every sentence may be a document.
SENTENCES_PER_REQUEST = 32

_log = logging.getLogger(__name__)


class ServerBackend:
    sentences_per_call = SENTENCES_PER_REQUEST

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self._description = self._ask_for_description()
        self.config: ModelConfig | None = None
        if self._description is not None:
            self.config = described_config(self._description, self._endpoint.name)
        self.option_names = parse_json(self._description or "{}").get("options", ())

    def fingerprint(self) -> str | None:
        """An export of the first release does not say which weights it has."""
        return self._description if parse_json(self._description or "{}").get("weights") else None

    def pass_over(self, documents: Sequence[str]) -> None:
        pass

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        """A request that is too much for the server is halved, down to single documents."""
        try:
            return self._translate(documents, options) if documents else []
        except MissingSignatureError as error:
            raise lacks_options(self._endpoint.name) if options else error from None
        except TooMuchWorkError:
            if len(documents) == 1:
                raise
        middle = len(documents) // 2
        each = options and for_each(documents, options)
        return self(documents[:middle], each[:middle]) + self(documents[middle:], each[middle:])

    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> list[str] | None:
        try:
            return self._endpoint.predict("word_links", sources=[*sources], targets=[*targets])
        except MissingSignatureError:
            return None

    def _translate(self, documents: Sequence[str], options: Options) -> list[Reply]:
        signature, inputs = signature_call(documents, options)
        outputs = self._endpoint.predict(signature, **inputs)
        match outputs:
            case {"translations": [*texts], "scores": [*scores], "status": [*status]} if (
                len(texts) == len(scores) == len(status) == len(documents)
                and isinstance(problems := outputs.get("problems", texts), list)
                and len(problems) == len(texts)
                and all(isinstance(text, str) for text in (*texts, *problems))
                and all(isinstance(code, int) for code in status)
            ):
                return replies_of(outputs)
        raise UserError(
            f"{self._endpoint.name} does not serve an export of docmt_tf: its reply lacks a "
            "translation, a score and a status for each document."
        )

    def _ask_for_description(self) -> str | None:
        name = self._endpoint.name
        try:
            outputs = self._endpoint.predict("describe", rows=[""])
        except MissingSignatureError:
            _log.warning("%s does not describe its model, so documents are sent whole.", name)
            return None
        match outputs:
            case [str(description)]:
                return description
        raise UserError(f"{name} does not serve an export of docmt_tf: it has no description.")
