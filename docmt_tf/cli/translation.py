"""What `--mode=translate` does with a loaded model."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

from docmt_tf.cli.command import Command
from docmt_tf.config import ModelChanges
from docmt_tf.documents.document import Translation
from docmt_tf.documents.file_translation import FileOptions, read_layout, translate_files
from docmt_tf.documents.output_file import write_lines
from docmt_tf.translator import Translator


def translate_input(
    command: Command, translator: Translator, request: Mapping[str, Any], model: ModelChanges
) -> None:
    options = FileOptions(
        command.input_format,
        command.encoding,
        model.source_language,
        command.line_width,
        command.warnings_file,
        model.target_language,
    )

    def whole(documents: list[list[str]]) -> list[list[Translation]]:
        """A file's tables, notes and strings are documents, yet share one form of address."""
        own = dict(request)
        if len(documents) > 1 and request.get("formality") == "auto":
            own["formality"] = translator.settle_formality(documents, **request)
        return translator.translate_checked(documents, **own)

    if command.n_best is None:
        stream = functools.partial(translator.translate_items, **request)
        translate_files(
            command.input, command.output, whole, options, stream, translator.link_words
        )
        return
    documents = read_layout(command.input, options).documents
    found = translator.n_best(documents, command.n_best, **request)
    rows = (
        "\t".join([str(number), f"{score:.4f}", text.replace("\t", " ")])
        for number, alternatives in enumerate(itertools.chain(*found), 1)
        for text, score in alternatives
    )
    write_lines(command.output, rows)
