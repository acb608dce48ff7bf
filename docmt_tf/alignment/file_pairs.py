"""Which file of one folder translates which of another, by their names."""

import collections
import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import regex

from docmt_tf.files.folders import list_documents
from docmt_tf.files.reading import FileOptions
from docmt_tf.languages.codes import parse_language, same_language
from docmt_tf.storage.output_file import real_path

_SEPARATORS = regex.compile(r"[\W_]+")


class FilePair(NamedTuple):
    source: Path
    target: Path
    name: str  # What its documents are called after.


class LanguageCodes:
    """Finds the codes of two languages in a name: `en`, `eng`, `en-US` or `en_gb`."""

    def __init__(self, source: str, target: str) -> None:
        self._languages = source, target
        self._pattern = regex.compile(
            r"(?<![^\W_])\L<codes>(?:[-_](?:[a-z]{2}|han[st]|419)(?=[])./]|$))?(?![^\W_])",
            regex.IGNORECASE,
            codes=[*_spellings(source), *_spellings(target)],
        )

    def removed_from(self, name: str) -> str:
        return self._pattern.sub("", name)

    def leaning(self, name: str) -> int:
        """1 if the last code is the source's, -1 if it is the target's, and otherwise 0."""
        for code in self._pattern.findall(name)[-1:]:
            is_source, is_target = (same_language(code, x) for x in self._languages)
            return is_source - is_target
        return 0


class _File(NamedTuple):
    path: Path
    name: str  # Within its folder.
    bare_name: str  # Without language codes, capitals and separators.
    title: str  # Without the extension too.


def pair_files(
    source_folder: Path, target_folder: Path, codes: LanguageCodes, input_format: str = "auto"
) -> tuple[list[FilePair], list[Path]]:
    """The pairs, and the files left unpaired. The two folders may be one."""
    sources, targets = (
        [_file(path, folder, codes) for path in list_documents(folder, FileOptions(input_format))]
        for folder in (source_folder, target_folder)
    )
    every_path = {file.path for file in sources + targets}
    sources = _best_of_each_title(sources, lambda file: codes.leaning(file.name))
    targets = _best_of_each_title(targets, lambda file: -codes.leaning(file.name))
    pairs: list[FilePair] = []
    paired: set[Path] = set()
    for likeness in ("name", "bare_name", "title"):
        here, there = (
            _grouped((file for file in files if file.path not in paired), likeness)
            for files in (sources, targets)
        )
        for key in here.keys() & there.keys():
            (source, *rivals), (target, *more_rivals) = here[key], there[key]
            if not (rivals or more_rivals) and real_path(source.path) != real_path(target.path):
                pairs.append(FilePair(source.path, target.path, source.name))
                paired |= {source.path, target.path}
    return sorted(pairs), sorted(every_path - paired)


def _spellings(code: str) -> set[str]:
    spellings = {code}
    if (language := parse_language(code)) and language.language:
        with contextlib.suppress(LookupError):  # A private code has no other spelling.
            spellings |= {language.language, language.to_alpha3("T"), language.to_alpha3("B")}
    return spellings


def _file(path: Path, folder: Path, codes: LanguageCodes) -> _File:
    name = path.relative_to(folder).as_posix()
    bare = codes.removed_from(name).casefold().removesuffix(".gz")
    title = regex.sub(r"\.[a-z][a-z0-9]{1,7}$", "", bare)
    return _File(path, name, *(_SEPARATORS.sub(" ", text).strip() for text in (bare, title)))


def _best_of_each_title(files: list[_File], merit: Callable[[_File], int]) -> list[_File]:
    """Where a folder has a work in both languages, only one of them is its side's."""
    best = {title: max(map(merit, group)) for title, group in _grouped(files, "title").items()}
    return [file for file in files if merit(file) == best[file.title]]


def _grouped(files: Iterable[_File], field: str) -> dict[str, list[_File]]:
    groups = collections.defaultdict(list)
    for file in files:
        groups[getattr(file, field)].append(file)
    return groups
