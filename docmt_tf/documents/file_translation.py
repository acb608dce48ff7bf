"""Translates a file, standard input or a folder of files, given a function that translates."""

import dataclasses
import logging
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tqdm import tqdm

from docmt_tf.documents.document import Translation
from docmt_tf.documents.layouts import Layout, check_layout_options, format_of, parse_layout
from docmt_tf.documents.output_file import (
    STANDARD_STREAM,
    ProtectedInputs,
    check_output,
    check_writable_folder,
    real_path,
    write_output,
)
from docmt_tf.documents.text_file import decode_text, read_text
from docmt_tf.documents.warnings_file import warning_lines
from docmt_tf.errors import UserError

__all__ = ["FileOptions", "check_output", "read_layout", "translate_files", "write_output"]

logger = logging.getLogger(__name__)

Translate = Callable[[list[list[str]]], Sequence[Sequence[str | Translation]]]


@dataclasses.dataclass(frozen=True)
class FileOptions:
    input_format: str = "auto"
    encoding: str | None = None
    language: str | None = None  # Of the source, for splitting sentences.
    line_width: int = 42  # Of subtitles.
    warnings_file: str | None = None

    def __post_init__(self) -> None:
        check_layout_options(self.input_format, self.line_width)


def translate_files(input: str, output: str, translate: Translate, options: FileOptions) -> None:
    """Calls `translate` once for each file with sentences, after all checks on that file."""
    job = _Job(translate, options)
    if input not in ("", STANDARD_STREAM) and os.path.isdir(input):  # noqa: PTH112 - never raises
        _translate_folder(Path(input), output, job)
        return
    check_output(output, [input])
    layout = read_layout(input, options)
    _warn_of_other_format(input, output, options)
    job.write(input, layout, output)
    job.write_warnings()


def read_layout(input: str, options: FileOptions) -> Layout:
    """Reads one file, or standard input for `-`."""
    if not input:
        raise UserError("--input is empty. Name a file or a folder, or - for standard input.")
    if input == STANDARD_STREAM:
        name = "standard input"
        text = decode_text(sys.stdin.buffer.read(), name, options.encoding)
    else:
        name, text = input, read_text(Path(input), options.encoding)
    return parse_layout(
        text,
        options.input_format,
        name=name,
        language=options.language,
        line_width=options.line_width,
    )


@dataclasses.dataclass(frozen=True)
class _Job:
    translate: Translate
    options: FileOptions
    warnings: list[str] = dataclasses.field(default_factory=list)

    def write(self, input: str, layout: Layout, output: str) -> None:
        results = self.translate(layout.documents) if layout.documents else []
        translations = [[Translation(x) if isinstance(x, str) else x for x in xs] for xs in results]
        write_output(output, layout.render([[x.text for x in xs] for xs in translations]))
        self.warnings.extend(warning_lines(input, layout.documents, translations))

    def write_warnings(self) -> None:
        """Also when there are none, so that an earlier run's do not stay."""
        if self.options.warnings_file:
            write_output(self.options.warnings_file, "".join(self.warnings))


def _warn_of_other_format(input: str, output: str, options: FileOptions) -> None:
    actual = format_of(input) if options.input_format == "auto" else options.input_format
    if format_of(output) not in ("text", actual):
        logger.warning(
            "%s will hold %s, like the input: formats are not converted.", output, actual
        )


def _translate_folder(folder: Path, output: str, job: _Job) -> None:
    _check_output_folder(folder, output)
    files = _list_files(folder)
    outputs = _OutputFolder(folder, Path(output), ProtectedInputs(files))
    failures = 0
    for file in tqdm(files, desc="Translating", unit="file", file=sys.stderr):
        try:
            destination = outputs.destination_of(file)
            job.write(str(file), read_layout(str(file), job.options), destination)
        except UserError as error:
            logger.error("%s", error if str(file) in str(error) else f"{file}: {error}")
            failures += 1
    job.write_warnings()
    if failures:
        raise UserError(f"{failures} of {len(files)} files in {folder} failed; see above for why.")


@dataclasses.dataclass(frozen=True)
class _OutputFolder:
    """Gives each file of the input folder the same place in the output folder."""

    input_folder: Path
    output_folder: Path
    inputs: ProtectedInputs

    def destination_of(self, file: Path) -> str:
        if not os.path.isfile(file):  # noqa: PTH113 - never raises
            raise UserError(f"{file} is not a file or folder that can be read.")
        destination = self.output_folder / file.relative_to(self.input_folder)
        if file.suffix.lower() == ".gz":  # Output is never compressed.
            if os.path.lexists(file.with_suffix("")):
                raise UserError(f"{file} would get the same output as {file.with_suffix('')}.")
            destination = destination.with_suffix("")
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


def _list_files(folder: Path) -> list[Path]:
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
