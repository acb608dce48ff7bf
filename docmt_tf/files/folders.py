"""Sorts a folder's files into documents, files to copy, and files that must not be spread."""

import dataclasses
import fnmatch
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import pathspec
import regex

from docmt_tf.errors import UserError
from docmt_tf.files.kinds import (
    LANGUAGE_TAG,
    LOCALE_PLACE,
    YAML_LOCALE_KEY,
    Role,
    format_of,
    has_prose_name,
    refusal_by_content,
    refusal_by_name,
    suffix_of,
)
from docmt_tf.files.reading import FileOptions
from docmt_tf.languages.codes import base_language
from docmt_tf.options import require
from docmt_tf.storage.atomic import PARTIAL_PREFIX
from docmt_tf.storage.json_text import parse_json
from docmt_tf.storage.output_file import real_path
from docmt_tf.storage.text_file import decode_stream, open_input, whole_text


def _globs(patterns: Sequence[str]) -> pathspec.PathSpec:
    """As in a .gitignore file."""
    try:
        lines = [regex.sub(r"^\./", "/", pattern.strip()) for pattern in patterns]
        return pathspec.GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise UserError(f"{','.join(patterns)} is no list of globs: {error}.") from error


_PRIVATE = regex.compile(
    r"\.(git|hg|svn|bzr|jj|env([._-].*)?|envrc|ssh|gnupg|aws|kube|docker|netrc|npmrc|pypirc|pgpass"
    r"|htpasswd|git-credentials|secrets?|.*_history|venv|tox|(.*_)?cache)|.+\.env|id_(rsa|ed25519)"
)
# Lock files, backups, drafts, and what file managers leave.
_LITTER = regex.compile(
    rf"(~\$|\.~lock\.|\.#|\._|{regex.escape(PARTIAL_PREFIX)}).*|.*~|#.*#|~.*\.tmp|\..*\.sw[a-p]"
    r"|\.DS_Store|Thumbs\.db|__MACOSX"
)
_ASIDE = regex.compile(r"\..*|node_modules|bower_components|site-packages")
# Software projects name these files and folders alike, whatever language their text is in.
_NOTICE = regex.compile(
    r"((UN)?LICEN[CS]E|COPYING)([-.].*)?|(?i:licen[cs]e(\.txt|\.md)?|copyright)"
    r"|(NOTICE|AUTHORS|CONTRIBUTORS|PATENTS|OFL)(\.\w+)?"
)
_DATA_PLACE = regex.compile(r"(?i)_?data|fixtures|api|db")
# Android's values-de or values-b+sr+Latn, and Apple's de.lproj.
_LANGUAGE_FOLDER = regex.compile(r"values-(?:mcc\d+-)?(?:b\+)?([a-z]{2,3})(?:[-+].*)?|(.+)\.lproj")
_DECLARED_TARGET = regex.compile(
    r"""(?m)^"Language: *(\w+)|(?:target-language|trgLang)=["'](\w+)"""
)
_WORDING = regex.compile(r"\p{Lu}\p{Ll}|\p{Lo}|.*\w\W? \W?\w")


@dataclasses.dataclass
class Contents:
    folders: list[Path] = dataclasses.field(default_factory=list)
    # A folder that cannot be listed is among them, to count as failed.
    documents: list[Path] = dataclasses.field(default_factory=list)
    unread: list[Path] = dataclasses.field(default_factory=list)  # Of a format that is not read.
    doubtful: list[Path] = dataclasses.field(default_factory=list)  # Probably data or a licence.
    others: list[Path] = dataclasses.field(default_factory=list)
    links: list[Path] = dataclasses.field(default_factory=list)
    private: list[Path] = dataclasses.field(default_factory=list)

    @property
    def copied(self) -> list[Path]:
        return self.unread + self.doubtful + self.others


def list_documents(folder: Path, options: FileOptions) -> list[Path]:
    documents = survey(folder, options).documents
    require(documents, f"The input folder {folder} has no documents.")
    return documents


def survey(folder: Path, options: FileOptions) -> Contents:
    contents, sorter = Contents(), _Sorter(folder, options)
    walk = os.walk(folder, onerror=lambda error: contents.documents.append(Path(error.filename)))
    for parent, folders, files in walk:
        contents.folders.append(Path(parent))
        for name in sorted(itertools.filterfalse(_LITTER.fullmatch, folders + files)):
            path = Path(parent, name)
            if _PRIVATE.fullmatch(name):
                contents.private.append(path)
            elif path.is_symlink() and not sorter.is_linked_document(path):
                contents.links.append(path)
            elif os.path.isfile(path):  # noqa: PTH113 - never raises
                sorter.group_of(path, contents).append(path)
        folders[:] = sorted(
            x for x in folders if not (_LITTER.fullmatch(x) or _PRIVATE.fullmatch(x))
        )
    contents.documents.sort()
    # A web server would send these in place of the translations.
    stale = {Path(f"{file}{end}") for file in contents.documents for end in (".br", ".zst")}
    contents.others = [file for file in contents.others if file not in stale]
    contents.doubtful = [file for file in contents.doubtful if file not in stale]
    return contents


class _Sorter:
    def __init__(self, folder: Path, options: FileOptions) -> None:
        self._folder, self._options = folder, options
        self._language = base_language(options.language)
        self._included, self._excluded = _globs(options.include or ["*"]), _globs(options.exclude)
        globs = [PurePath(glob.strip()) for glob in options.include]
        # `docs/*` only narrows the choice, whereas `*.json` asks for those very files.
        self._names = [glob.name for glob in globs if glob.name.strip("*")]
        self._named_parts = {part for glob in globs for part in glob.parts}

    def is_linked_document(self, link: Path) -> bool:
        """Whether it leads to a document that is not translated under its own name."""
        target, root = real_path(link), real_path(self._folder)
        if not (target.is_file() and self._is_document(link)):
            return False
        is_inside = target.is_relative_to(root)
        return not (is_inside and self._is_document(self._folder / target.relative_to(root)))

    def _is_document(self, path: Path) -> bool:
        contents = Contents()
        return self.group_of(path, contents) is contents.documents

    def group_of(self, path: Path, contents: Contents) -> list[Path]:
        place, is_told = path.relative_to(self._folder), self._options.input_format != "auto"
        if self._excluded.match_file(place) or not self._included.match_file(place):
            return contents.others
        if any(map(_ASIDE.fullmatch, set(place.parts) - self._named_parts)):
            return contents.others
        is_named = any(fnmatch.fnmatchcase(path.name, name) for name in self._names)
        if is_named and is_told:
            return contents.documents
        refusal = refusal_by_name(str(path))
        if not refusal and format_of(path.name) == "text":
            head = self._read(path, whole=False)
            if head is None and suffix_of(path.name) not in ("txt", self._language or "txt"):
                return contents.others  # With those names, it is reported as damaged.
            refusal = refusal_by_content(head or "", str(path))
            if refusal and refusal.role is Role.UNREAD and is_told:
                refusal = None
        if refusal:
            return contents.unread if refusal.role is Role.UNREAD else contents.others
        is_doubtful = _NOTICE.fullmatch(path.name) or not (is_told or self._is_for_readers(path))
        return contents.doubtful if is_doubtful and not is_named else contents.documents

    def _is_for_readers(self, path: Path) -> bool:
        """A project's files for its other languages are not."""
        match kind := format_of(path.name):
            case "json" | "yaml":
                return self._is_locale(path, kind)
            case "android" | "strings":
                found = _LANGUAGE_FOLDER.fullmatch(real_path(path.parent).name)
                code = found and (found[1] or found[2])
                return not (code and code != "Base" and self._is_foreign(code, self._language))
            case "po" | "xliff":
                found = _DECLARED_TARGET.search(self._read(path, whole=False) or "")
                code, target = found and (found[1] or found[2]), self._options.target_language
                return not all(self._is_foreign(code, x) for x in (self._language, target))
        return kind != "text" or has_prose_name(path.name, self._language)

    @staticmethod
    def _is_foreign(code: str | None, own: str | None) -> bool:
        return bool(base_language(code) and own) and base_language(code) != base_language(own)

    def _is_locale(self, path: Path, kind: str) -> bool:
        """A file of strings that people read, in the source language."""
        place = real_path(self._folder).name, *path.relative_to(self._folder).parts[:-1]
        words = path.name.removesuffix(".gz").split(".")[:-1]
        is_placed = any(map(LOCALE_PLACE.fullmatch, [*place, *words]))
        key = kind == "yaml" and YAML_LOCALE_KEY.match(self._read(path, whole=False) or "")
        names = [key["code"] if key else "", *words[-1:], *place[-1:] * is_placed]
        if suffix_of(path.name) == "arb":  # As in app_en.arb.
            names, is_placed = words[-1].split("_")[1:], True
        language = next(filter(None, map(base_language, filter(LANGUAGE_TAG.fullmatch, names))), "")
        if self._is_foreign(language, self._language):
            return False
        if is_placed or language:
            return True
        if any(map(_DATA_PLACE.fullmatch, [*place[1:], *words])):
            return False
        try:
            value = parse_json(self._read(path, whole=True) or "")
        except ValueError:
            return False
        leaves = list(_leaves(value)) if isinstance(value, dict) else [None]
        if not all(isinstance(leaf, str) for leaf in leaves):
            return False
        return 3 * sum(bool(_WORDING.match(leaf)) for leaf in leaves) > 2 * len(leaves)

    def _read(self, path: Path, whole: bool) -> str | None:
        """Nothing for a file that is no text."""
        try:
            with open_input(path) as stream:
                chunks = decode_stream(stream, str(path), self._options.encoding, quiet=True)
                return whole_text(chunks if whole else itertools.islice(chunks, 1), str(path))
        except UserError:
            return None


def _leaves(value: Any) -> Iterator[Any]:
    """A list of records counts as one leaf, as it is data."""
    if isinstance(value, dict):
        for item in value.values():
            yield from _leaves(item)
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield from value
    else:
        yield value
