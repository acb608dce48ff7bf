"""Translates a file, standard input or a folder of files, given a function that translates."""

import contextlib
import dataclasses
import itertools
import logging
import os
import sys
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from tqdm import tqdm

from docmt_tf import atomic
from docmt_tf.documents.document import Problem, Translation
from docmt_tf.documents.file_reading import FileOptions, opened, read_layout
from docmt_tf.documents.layouts import (
    format_of,
)
from docmt_tf.documents.line_stream import LineStream, TranslateStream
from docmt_tf.documents.markup.placer import LinkWords, Placer
from docmt_tf.documents.output_file import (
    STANDARD_STREAM,
    ProtectedInputs,
    check_output,
    check_writable_folder,
    open_output,
    real_path,
    write_output,
)
from docmt_tf.documents.warnings_file import warning_lines
from docmt_tf.errors import UserError
from docmt_tf.options import require

__all__ = ["FileOptions", "check_output", "read_layout", "translate_files", "write_output"]

logger = logging.getLogger(__name__)

Translate = Callable[[list[list[str]]], Sequence[Sequence[str | Translation]]]


def translate_files(
    input: str,
    output: str,
    translate: Translate,
    options: FileOptions,
    translate_stream: TranslateStream | None = None,
    link_words: LinkWords | None = None,
) -> None:
    """Calls `translate` once for each file with sentences, after all checks on that file.

    With `translate_stream`, a file of one sentence a line goes through that instead.
    `link_words` tells where inline tags belong in a translation.
    """
    is_folder = input not in ("", STANDARD_STREAM) and os.path.isdir(input)  # noqa: PTH112 - never raises
    if not is_folder:
        check_output(output, [input])
        _warn_of_other_format(input, output, options)
    for name in {output, options.warnings_file or STANDARD_STREAM} - {STANDARD_STREAM}:
        atomic.remove_drafts_of([real_path(name)])
    # Written also when there are no warnings, so that an earlier run's do not stay.
    with open_output(options.warnings_file or os.devnull) as warn:
        job = _Job(translate, translate_stream, link_words, options, warn)
        if not is_folder:
            job.write(input, output)
            return
        failures, files = _translate_folder(Path(input), output, job)
    require(not failures, f"{failures} of {files} files in {input} failed; see above for why.")


@dataclasses.dataclass(frozen=True)
class _Job:
    translate: Translate
    translate_stream: TranslateStream | None
    link_words: LinkWords | None
    options: FileOptions
    warn: Callable[[str], None]

    def write(self, input: str, output: str) -> None:
        parts = self._parts(input)
        first = list(itertools.islice(parts, 1))  # A file that is refused gets no folder made.
        with contextlib.closing(parts), open_output(output) as write:
            for text, warnings in itertools.chain(first, parts):
                write(text)
                if warnings:
                    self.warn(warnings)

    def _parts(self, input: str) -> Generator[tuple[str | bytes, str], None, None]:
        """Stretches of the output, each with its lines of the warnings file."""
        if self.translate_stream and self.options.input_format == "lines":
            with opened(input) as (stream, name):
                lines = LineStream(stream, name, self.options.encoding)
                yield from lines.translated(self.translate_stream, input)
            return
        layout = read_layout(input, self.options)
        results = self.translate(layout.documents) if layout.documents else []
        translations = [[Translation(x) if isinstance(x, str) else x for x in xs] for xs in results]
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
        yield text, "".join(warning_lines(input, [sentences], [checked], 1, layout.locations))


def _warn_of_other_format(input: str, output: str, options: FileOptions) -> None:
    actual = format_of(input) if options.input_format == "auto" else options.input_format
    if format_of(output) not in ("text", actual):
        logger.warning(
            "%s will hold %s, like the input: formats are not converted.", output, actual
        )


def _translate_folder(folder: Path, output: str, job: _Job) -> tuple[int, int]:
    """Returns how many files failed, and how many there were."""
    _check_output_folder(folder, output)
    files = list_files(folder)
    outputs = _OutputFolder(folder, Path(output), ProtectedInputs(files))
    atomic.remove_drafts_of(real_path(outputs.place_of(file)) for file in files)
    failures = 0
    for file in tqdm(files, desc="Translating", unit="file", file=sys.stderr):
        try:
            job.write(str(file), outputs.destination_of(file))
        except Exception as error:  # Whatever one file sets off must not cost the others.
            reason = str(error) if isinstance(error, UserError) else repr(error)
            logger.error("%s", reason if str(file) in reason else f"{file}: {reason}")
            failures += 1
    return failures, len(files)


@dataclasses.dataclass(frozen=True)
class _OutputFolder:
    """Gives each file of the input folder the same place in the output folder."""

    input_folder: Path
    output_folder: Path
    inputs: ProtectedInputs

    def place_of(self, file: Path) -> Path:
        """Output is never compressed."""
        place = self.output_folder / file.relative_to(self.input_folder)
        return place.with_suffix("") if file.suffix.lower() == ".gz" else place

    def destination_of(self, file: Path) -> str:
        if not os.path.isfile(file):  # noqa: PTH113 - never raises
            raise UserError(f"{file} is not a file or folder that can be read.")
        destination = self.place_of(file)
        if destination.name != file.name and os.path.lexists(file.with_suffix("")):
            raise UserError(f"{file} would get the same output as {file.with_suffix('')}.")
        if real_path(destination).is_relative_to(real_path(self.input_folder)):
            raise UserError(f"The output {destination} would be inside the input folder.")
        # Absolute, or a file named "-" in the current folder would go to standard output.
        self.inputs.check_output(str(destination.absolute()))
        return str(destination.absolute())


def _check_output_folder(folder: Path, output: str) -> None:
    if output in ("", STANDARD_STREAM):
        raise UserError(f"The input {folder} is a folder, so --output must name a folder too.")
    if real_path(output).is_relative_to(real_path(folder)):
        raise UserError(f"The output folder {output} must be outside the input folder {folder}.")
    check_writable_folder(real_path(output), output)


def list_files(folder: Path) -> list[Path]:
    """All but hidden files. A folder that cannot be listed is among them, to count as failed."""
    files: list[Path] = []
    walk = os.walk(folder, onerror=lambda error: files.append(Path(error.filename)))
    for parent, folders, names in walk:
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            logger.warning("Skipping %s: links to folders are not followed.", link)
    if not files:
        raise UserError(f"The input folder {folder} has no files.")
    return sorted(files)
