"""The three files of an aligned corpus."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from docmt_tf.corpora.corpus import CorpusFiles
from docmt_tf.documents import Document
from docmt_tf.languages.codes import parse_language
from docmt_tf.options import require
from docmt_tf.storage.output_file import STANDARD_STREAM, check_output, open_outputs, real_path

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
        return cls(f"{prefix}.{source_language}", f"{prefix}.{target_language}", ids_file(prefix))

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
        self._check_other_pairs()

    def _check_other_pairs(self) -> None:
        """New ids and a new source would leave the other pair's translations without theirs."""
        ids, own = Path(self.docids), [Path(self.source), Path(self.target)]
        if not ids.is_file() or all(map(Path.is_file, own)):
            return
        for file in sorted(ids.parent.glob(f"{glob.escape(ids.stem)}.*")):
            is_side = file.stem == ids.stem and parse_language(file.suffix[1:]) and file.is_file()
            require(
                file in own or not is_side or _line_count(file) != _line_count(ids),
                f"{file} and {ids} are the corpus of another pair of languages. Give each pair "
                f"its own --output, such as {ids.with_suffix('')}"
                f"{own[0].suffix}-{own[1].suffix[1:]}.",
            )

    def write(self, documents: Iterable[Document], inputs: Iterable[Path]) -> None:
        """All three files appear once the last document has come, or none does."""
        with open_outputs(self, inputs) as writers:
            for document in documents:
                columns = document.source, document.target, [document.id] * len(document.source)
                for write, lines in zip(writers, columns, strict=True):
                    write("".join(f"{line}\n" for line in lines))


def ids_file(prefix: str) -> str:
    return f"{prefix}.{_IDS}"


def _line_count(file: Path) -> int:
    with file.open("rb") as lines:
        return sum(1 for _ in lines)


def check_prefix(prefix: str) -> None:
    require(
        prefix != STANDARD_STREAM and prefix.rpartition(os.sep)[2] not in ("", ".", ".."),
        "--mode=align needs the start of the corpus's file names, such as --output=corpora/book.",
    )
