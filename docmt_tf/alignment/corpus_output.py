"""The three files of an aligned corpus."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from docmt_tf import atomic
from docmt_tf.documents.corpus import CorpusFiles
from docmt_tf.documents.document import Document
from docmt_tf.documents.output_file import STANDARD_STREAM, check_output, open_output, real_path
from docmt_tf.options import require

_IDS = "docids"


class CorpusOutput(NamedTuple):
    source: str
    target: str
    docids: str

    @classmethod
    def at(cls, prefix: str, source_language: str | None, target_language: str | None) -> Self:
        check_prefix(prefix)
        for flag, code in (("source", source_language), ("target", target_language)):
            require(code, f"--mode=align needs --{flag}_language, to name the corpus's files.")
            require(
                re.fullmatch(r"[\w-]+", code or "") and code != _IDS,
                f"--{flag}_language={code} is no language code, such as en or pt-br.",
            )
        require(
            source_language != target_language,
            f"--source_language and --target_language are both {source_language}.",
        )
        return cls(*(f"{prefix}.{end}" for end in (source_language, target_language, _IDS)))

    @property
    def files(self) -> CorpusFiles:
        return CorpusFiles(Path(self.source), Path(self.target), Path(self.docids))

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuses to write over an input, or where the next run would take it for one."""
        inputs = list(inputs)
        for output in self:
            check_output(output, inputs)
            for folder in filter(Path.is_dir, inputs):
                require(
                    not real_path(output).is_relative_to(real_path(folder)),
                    f"The output {output} must be outside the input folder {folder}.",
                )

    def write(self, documents: Iterable[Document]) -> None:
        """No file appears, or is replaced, before the last document has come."""
        atomic.remove_drafts_of(map(real_path, self))
        with contextlib.ExitStack() as stack:
            writers = [stack.enter_context(open_output(output)) for output in self]
            for document in documents:
                columns = document.source, document.target, [document.id] * len(document.source)
                for write, lines in zip(writers, columns, strict=True):
                    write("".join(f"{line}\n" for line in lines))


def check_prefix(prefix: str) -> None:
    require(
        prefix != STANDARD_STREAM and prefix.rpartition(os.sep)[2] not in ("", ".", ".."),
        "--mode=align needs the start of the corpus's file names, such as --output=corpora/book.",
    )
