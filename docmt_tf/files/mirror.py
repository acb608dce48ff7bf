"""Gives each file of an input folder the same place in the output folder."""

import contextlib
import logging
import os
import stat
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from tqdm import tqdm

from docmt_tf.errors import UserError
from docmt_tf.files.folders import Contents
from docmt_tf.files.kinds import suffix_of
from docmt_tf.options import require
from docmt_tf.storage.backups import move_aside
from docmt_tf.storage.output_file import (
    ProtectedInputs,
    copy_file,
    real_path,
    write_link,
)

_MOST_NAMED = 8

logger = logging.getLogger(__name__)


class Mirror:
    def __init__(self, folder: Path, output: Path, contents: Contents) -> None:
        # Absolute, or a file named "-" in the current folder would go to standard output.
        self._folder, self._output, self._contents = folder, output.absolute(), contents
        self._inputs = ProtectedInputs(contents.documents + contents.copied)

    def fill(self, write_translation: Callable[[str, str], None]) -> int:
        """`write_translation` takes an input and its output. Returns how many files failed."""
        contents = self._contents

        def translate(file: Path) -> None:
            require(os.path.isfile(file), f"{file} is not a file or folder that can be read.")  # noqa: PTH113 - never raises
            write_translation(str(file), self._cleared(self._catalogue_for(file)))

        # A folder that has no place in the output fails with its files.
        for folder in contents.folders:
            with contextlib.suppress(UserError, OSError):
                self._make_folder(folder)
        progress = tqdm(contents.documents, desc="Translating", unit="file", file=sys.stderr)
        untranslated = _count_failures(translate, progress)
        uncopied = _count_failures(self._copy, contents.copied)
        uncopied += _count_failures(self._link, contents.links)
        logger.info(
            "Translated %d document(s), and copied %d other file(s) unchanged.",
            len(contents.documents) - untranslated,
            len(contents.copied) + len(contents.links) - uncopied,
        )
        self._name_exceptions()
        return untranslated + uncopied

    def _name_exceptions(self) -> None:
        contents = self._contents
        for files, level, what in (
            (contents.private, logging.INFO, "Not copied, as they may be private"),
            (
                contents.doubtful,
                logging.INFO,
                "Not taken for documents, unless --include names them",
            ),
            (contents.unread, logging.WARNING, "Left untranslated, as their format is not read"),
        ):
            names = [str(file.relative_to(self._folder)) for file in files[:_MOST_NAMED]]
            more = f" and {len(files) - len(names)} more" * (len(files) > len(names))
            if files:
                logger.log(level, "%s: %s%s.", what, ", ".join(names), more)

    def _place_of(self, path: Path) -> Path:
        place = self._output / path.relative_to(self._folder)
        require(
            not (real_path(place.parent) / place.name).is_relative_to(real_path(self._folder)),
            f"The output {place} would be inside the input folder.",
        )
        return place

    def _catalogue_for(self, file: Path) -> Path:
        """A template goes into the catalogue of its name, if the output folder alone has one."""
        place = self._place_of(file)
        is_template = suffix_of(file.name) == "pot" and not file.with_suffix(".po").exists()
        has_catalogue = is_template and place.with_suffix(".po").is_file()
        return place.with_suffix(".po") if has_catalogue else place

    def _cleared(self, place: Path) -> str:
        if place.is_symlink():  # Writing through it would change some other file.
            move_aside(place)
        self._inputs.check_output(str(place))
        return str(place)

    def _make_folder(self, folder: Path) -> None:
        mode = folder.stat().st_mode | stat.S_IRWXU
        self._place_of(folder).mkdir(mode & 0o777, parents=True, exist_ok=True)

    def _copy(self, file: Path) -> None:
        copy_file(file, self._cleared(self._place_of(file)))

    def _link(self, link: Path) -> None:
        """One into the folder leads to the same place in the output; others lead where they did."""
        target, folder = real_path(link), real_path(self._folder)
        is_inside = target.is_relative_to(folder)
        name = os.path.relpath(target, real_path(link.parent)) if is_inside else str(target)
        write_link(self._place_of(link), name)


def _count_failures(act: Callable[[Path], None], files: Iterable[Path]) -> int:
    failures = 0
    for file in files:
        try:
            act(file)
        except Exception as error:  # Whatever one file sets off must not cost the others.
            reason = str(error) if isinstance(error, UserError | OSError) else repr(error)
            logger.error("%s", reason if str(file) in reason else f"{file}: {reason}")
            failures += 1
    return failures
