"""Translates a file, standard input or a folder of files, given a function that translates."""

import collections
import contextlib
import dataclasses
import itertools
import json
import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from docmt_tf.documents import Mark, Problem, Translation
from docmt_tf.files.folders import Contents, survey
from docmt_tf.files.kinds import check_translation_name, is_catalogue
from docmt_tf.files.layout import FileProblem, lines_layout
from docmt_tf.files.markup.placer import LinkWords, Placer
from docmt_tf.files.mirror import Mirror
from docmt_tf.files.reading import FileOptions, opened, read_layout
from docmt_tf.languages.words import as_one_line
from docmt_tf.options import require
from docmt_tf.storage.output_file import (
    STANDARD_STREAM,
    check_output,
    check_output_folder,
    open_output,
)
from docmt_tf.storage.text_file import decode_stream, lines_by_chunk

logger = logging.getLogger(__name__)

_FINDINGS: dict[str, str] = {
    Problem.PLACEHOLDER: "a tag could not follow its words",
    FileProblem.SYNTAX: "the translation would have broken the syntax, and was mended or left out",
    FileProblem.TOO_LONG: "the translation is longer than the file allows",
}

Translate = Callable[[list[list[str]]], Sequence[Sequence[Translation]]]
Items = Iterable[str | Mark]
# Takes the items, and the same again to check and count beforehand if they can be read twice.
TranslateStream = Callable[[Items, Items | None], Iterator[Translation | Mark]]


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
        options = dataclasses.replace(options, folder=frozenset(contents.documents))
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
        failures = Mirror(Path(input), Path(output), contents).fill(job.write)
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
                lines = _LineStream(stream, name, self.options.encoding)
                yield from lines.translated(self.translate_stream, input)
            return
        layout = read_layout(input, self.options, output)
        given = [*layout.documents, *filter(None, [list(layout.precedents)])]
        translations = self.translate(given)[: len(layout.documents)] if layout.documents else []
        placer = Placer(self.link_words)
        found: list[tuple[int, str]] = []
        texts = [[translation.text for translation in own] for own in translations]
        text = layout.render(texts, placer, lambda *report: found.append(report))
        found += [(number, Problem.PLACEHOLDER) for number in placer.misplaced]
        sentences = list(itertools.chain(*layout.documents))
        checked = list(itertools.chain(*translations))
        for number, problem in found:
            problems = dict.fromkeys([*checked[number].problems, str(problem)])
            checked[number] = checked[number]._replace(problems=tuple(problems))
        for problem, count in collections.Counter(problem for _, problem in found).items():
            logger.warning("%s: in %d sentence(s), %s.", input, count, _FINDINGS[problem])
        yield text, "".join(_warning_lines(input, sentences, checked, 1, layout.locations))


def _check_contents(contents: Contents, folder: str, options: FileOptions) -> None:
    require(
        contents.documents or not options.include,
        f"--include={','.join(options.include)} matches no document in {folder}. For files of a "
        "kind that is not read, give --input_format too.",
    )
    require(contents.documents or contents.copied, f"The input folder {folder} has no files.")


@dataclasses.dataclass(frozen=True)
class _LineStream:
    """A file of one sentence a line, which is read, translated and written a stretch at a time."""

    stream: BinaryIO
    name: str
    encoding: str | None

    def translated(
        self, translate: TranslateStream, file: str
    ) -> Iterator[tuple[str | bytes, str]]:
        """Each line of the output as soon as it is done, with its warning about `file`."""
        unanswered: collections.deque[str] = collections.deque()
        preview = self._items(str, is_preview=True) if self.stream.seekable() else None
        sentences = 0
        for result in translate(self._items(unanswered.append), preview):
            if isinstance(result, Translation):
                layout, sentences = lines_layout([unanswered.popleft()]), sentences + 1
                warnings = _warning_lines(file, layout.documents[0], [result], sentences, ())
                yield layout.render([[result.text]], Placer()), "".join(warnings)
            elif unanswered:  # The last document ends without a line.
                yield unanswered.popleft() + "\n", ""

    def _items(self, note: Callable[[str], object], is_preview: bool = False) -> Items:
        is_pipe = not self.stream.seekable()
        start = 0 if is_pipe else self.stream.tell()
        chunks = decode_stream(
            self.stream, self.name, self.encoding, live=is_pipe, quiet=is_preview
        )
        for lines in lines_by_chunk(chunks, self.name):
            for line in lines:
                note(line)
                yield as_one_line(line) or Mark.END
            yield Mark.PAUSE
        yield Mark.END
        if is_preview:
            self.stream.seek(start)


def _warning_lines(
    file: str,
    sources: Sequence[str],
    translations: Sequence[Translation],
    first: int,
    locations: Sequence[str],
) -> Iterator[str]:
    """A line of JSON for each doubtful translation. Sentences count from `first`."""
    pairs = zip(sources, translations, strict=True)
    for number, (source, translation) in enumerate(pairs, first):
        if translation.problems:
            warning = {
                "file": file,
                "sentence": number,
                "source": source,
                "translation": translation.text,
                "problems": list(translation.problems),
            }
            if locations:
                warning["location"] = locations[number - first]
            yield json.dumps(warning, ensure_ascii=False) + "\n"
