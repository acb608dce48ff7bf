"""The files that a command reads. A test set is read once, as it may be a pipe."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from docmt_tf.cli.command import Command
from docmt_tf.corpora.corpus import read_corpus
from docmt_tf.documents import Document
from docmt_tf.evaluation.segments import check_aligned, first_present
from docmt_tf.files.reading import FileOptions, check_readable

if TYPE_CHECKING:
    from docmt_tf.evaluation.contrastive import ContrastiveItem


def file_options(command: Command) -> FileOptions:
    return FileOptions(
        command.input_format,
        command.encoding,
        command.source_language,
        command.line_width,
        command.warnings_file,
        command.target_language,
        command.include,
        command.exclude,
        command.skip_keys,
        command.review_file,
    )


class _TestSet(NamedTuple):
    documents: list[Document]  # Each sentence with its first reference that is not blank.
    references: list[list[tuple[str, ...]]]  # For each reference file, each document's sentences.

    @property
    def sources(self) -> list[tuple[str, ...]]:
        return [document.source for document in self.documents]

    @property
    def targets(self) -> list[tuple[str, ...]]:
        return [document.target for document in self.documents]


class Inputs:
    def __init__(self, command: Command) -> None:
        self._command = command
        self._test_set: _TestSet | None = None

    def check(self) -> None:
        """A fault in a later mode's input must not wait for the end of training to show."""
        command, modes = self._command, set(self._command.mode)
        if modes & {"evaluate", "score", "compare"}:
            files = command.test_corpora()[0]
            if not files.is_one_file:
                self.test_set(command)
            elif "train" in modes and files.source.is_file():
                _read_test_set(command)  # Not kept: the model will choose its sides.
        if "translate" in modes:
            output = "-" if command.n_best else command.output
            check_readable(command.input, file_options(command), output)
        if "contrastive" in modes:
            _ = self.contrastive_items
        if command.meteor:
            from docmt_tf.evaluation.meteor import require_meteor

            require_meteor()

    def test_set(self, command: Command) -> _TestSet:
        """`command` may have learnt the languages from its model by now."""
        self._test_set = self._test_set or _read_test_set(command)
        return self._test_set

    @functools.cached_property
    def contrastive_items(self) -> "list[ContrastiveItem]":
        from docmt_tf.evaluation.contrastive import read_contrastive_set

        command = self._command
        return read_contrastive_set(Path(command.contrastive_set or ""), command.encoding)


def _read_test_set(command: Command) -> _TestSet:
    sets = [list(read_corpus(files, **command.reader_options)) for files in command.test_corpora()]
    references = [[document.target for document in documents] for documents in sets]
    check_aligned([document.source for document in sets[0]], references, "the source")
    targets = first_present(references)
    documents = [Document(d.id, d.source, x) for d, x in zip(sets[0], targets, strict=True)]
    return _TestSet(documents, references)
