"""Translates a file, standard input or a folder of files, given a function that translates."""

import contextlib
import dataclasses
import itertools
import logging
import os
import stat
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from docmt_tf.documents import Problem, Translation
from docmt_tf.errors import UserError
from docmt_tf.files.folders import Contents, survey
from docmt_tf.files.kinds import check_translation_name, is_catalogue, suffix_of
from docmt_tf.files.line_stream import LineStream, TranslateStream
from docmt_tf.files.markup.placer import LinkWords, Placer
from docmt_tf.files.reading import FileOptions, opened, read_layout
from docmt_tf.files.warnings_file import warning_lines
from docmt_tf.options import require
from docmt_tf.storage.backups import move_aside
from docmt_tf.storage.output_file import (
    STANDARD_STREAM,
    ProtectedInputs,
    check_output,
    check_output_folder,
    copy_file,
    open_output,
    real_path,
    write_link,
)

_MOST_NAMED = 8

logger = logging.getLogger(__name__)

Translate = Callable[[list[list[str]]], Sequence[Sequence[Translation]]]


def translate_files(
    input: str,
    output: str,
    translate: Translate,
    options: FileOptions,
    translate_stream: TranslateStream,
    link_words: LinkWords,
) -> None:
    """Calls `translate` once for each file with sentences, after all checks on that file.

    A file of one sentence a line goes through `translate_stream` instead.
    `link_words` tells where inline tags belong in a translation.
    """
    is_folder = input not in ("", STANDARD_STREAM) and os.path.isdir(input)  # noqa: PTH112 - never raises
    if is_folder:
        check_output_folder(output, input)
        contents = survey(Path(input), options)
        _check_contents(contents, input, options)
    else:
        check_output(output, [] if is_catalogue(input, options.input_format) else [input])
        check_translation_name(output, input, options.input_format)
    sources = contents.documents if is_folder else [input]
    # Written also when there are no warnings, so that an earlier run's do not stay.
    with open_output(options.warnings_file or os.devnull, sources) as warn:
        job = _Job(translate, translate_stream, link_words, options, warn)
        if not is_folder:
            job.write(input, output)
            return
        failures = _Mirror(Path(input), Path(output), contents).fill(job)
    files = len(contents.documents + contents.copied + contents.links)
    require(not failures, f"{failures} of {files} files in {input} failed; see above for why.")


@dataclasses.dataclass(frozen=True)
class _Job:
    translate: Translate
    translate_stream: TranslateStream
    link_words: LinkWords
    options: FileOptions
    warn: Callable[[str], None]

    def write(self, input: str, output: str) -> None:
        parts = self._parts(input, output)
        with contextlib.closing(parts), open_output(output, [input]) as write:
            for text, warnings in parts:
                write(text)
                if warnings:
                    self.warn(warnings)

    def _parts(self, input: str, output: str) -> Generator[tuple[str | bytes, str], None, None]:
        """Stretches of the output, each with its lines of the warnings file."""
        if self.options.input_format == "lines":
            with opened(input) as (stream, name):
                lines = LineStream(stream, name, self.options.encoding)
                yield from lines.translated(self.translate_stream, input)
            return
        layout = read_layout(input, self.options, output)
        given = [*layout.documents, *filter(None, [list(layout.precedents)])]
        translations = self.translate(given)[: len(layout.documents)] if layout.documents else []
        placer = Placer(self.link_words)
        text = layout.render([[x.text for x in xs] for xs in translations], placer)
        sentences = list(itertools.chain(*layout.documents))
        checked = list(itertools.chain(*translations))
        for number in placer.misplaced:
            problems = dict.fromkeys([*checked[number].problems, Problem.PLACEHOLDER.value])
            checked[number] = checked[number]._replace(problems=tuple(problems))
        if placer.misplaced:
            count = len(placer.misplaced)
            logger.warning("%s: in %d sentence(s), a tag could not follow its words.", input, count)
        yield text, "".join(warning_lines(input, sentences, checked, 1, layout.locations))


def _check_contents(contents: Contents, folder: str, options: FileOptions) -> None:
    require(
        contents.documents or not options.include,
        f"--include={','.join(options.include)} matches no document in {folder}. For files of a "
        "kind that is not read, give --input_format too.",
    )
    require(contents.documents or contents.copied, f"The input folder {folder} has no files.")


class _Mirror:
    """Gives each file of the input folder the same place in the output folder."""

    def __init__(self, folder: Path, output: Path, contents: Contents) -> None:
        # Absolute, or a file named "-" in the current folder would go to standard output.
        self._folder, self._output, self._contents = folder, output.absolute(), contents
        self._inputs = ProtectedInputs(contents.documents + contents.copied)

    def fill(self, job: _Job) -> int:
        """Returns how many files failed."""
        contents = self._contents

        def translate(file: Path) -> None:
            require(os.path.isfile(file), f"{file} is not a file or folder that can be read.")  # noqa: PTH113 - never raises
            job.write(str(file), self._cleared(self._catalogue_for(file)))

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
