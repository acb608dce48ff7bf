"""Aligns two files or two folders, writes the corpus, and says how much was kept."""

import dataclasses
import itertools
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from docmt_tf.alignment.aligner import align, support
from docmt_tf.alignment.beads import Bead, Text
from docmt_tf.alignment.corpus_output import CorpusOutput, check_prefix
from docmt_tf.alignment.file_pairs import FilePair, LanguageCodes, pair_files
from docmt_tf.alignment.pairs import is_copy, pair_of, sure_runs
from docmt_tf.corpora.corpus_file import one_line
from docmt_tf.documents import Document
from docmt_tf.errors import UserError
from docmt_tf.files.folders import list_documents
from docmt_tf.files.reading import FileOptions, read_layout
from docmt_tf.options import require

logger = logging.getLogger(__name__)

Translate = Callable[[list[list[str]]], Sequence[Sequence[str]]]

# Shares of the shorter text's sentences.
_LEAST_SHARE = 0.2
_USUAL_SHARE = 0.5
_FEW_PAIRS = 10
# Chance pairs much of two short texts. So these need either strong support, in nats, or some
# support and most of their sentences.
_SHORT_TEXT_PAIRS = 30
_STRONG_SUPPORT, _SOME_SUPPORT, _MOST_SHARE = 20, 2.5, 0.75


@dataclasses.dataclass(frozen=True)
class AlignOptions:
    source_language: str | None
    target_language: str | None
    input_format: str = "auto"
    encoding: str | None = None


def check_alignment(
    input: str, prefix: str, source_language: str | None, target_language: str | None
) -> None:
    """What can be refused before a model is loaded, which may yet name the languages."""
    inputs = _two_inputs(input)
    check_prefix(prefix)
    if source_language and target_language:
        CorpusOutput.at(prefix, source_language, target_language).check(inputs)


def align_files(
    input: str, prefix: str, options: AlignOptions, translate: Translate | None = None
) -> None:
    """`input` is `A,B`. With `translate`, its translation of A is compared with B too."""
    source, target = _two_inputs(input)
    output = CorpusOutput.at(prefix, options.source_language, options.target_language)
    job = _Job(options, translate)
    if source.is_dir():
        reading = FileOptions(options.input_format)
        inputs = [
            source,
            target,
            *list_documents(source, reading),
            *list_documents(target, reading),
        ]
        documents = job.documents_of_folders(source, target)
    else:
        inputs = [source, target]
        documents = job.documents_of(FilePair(source, target, source.name))
    output.check(inputs)
    output.write(documents, inputs)
    logger.info("Wrote %s, %s and %s: %d pairs in %d document(s).", *output, *job.written)


def _two_inputs(input: str) -> tuple[Path, Path]:
    """A name may hold commas itself."""
    parts = input.split(",")
    readings = [
        [os.path.expanduser(",".join(side).strip()) for side in (parts[:cut], parts[cut:])]  # noqa: PTH111 - never raises
        for cut in range(1, len(parts))
    ]
    found = [names for names in readings if all(map(os.path.exists, names))]
    require(
        found or (len(readings) == 1 and all(readings[0])),
        f"--input={input}: --mode=align needs two files or two folders that exist, such as "
        "--input=book.en.txt,book.de.txt.",
    )
    names = (found or readings)[0]
    for name in names:
        require(os.path.exists(name), f"{name}: no such file.")  # noqa: PTH110 - never raises
    source, target = map(Path, names)
    require(
        source.is_dir() == target.is_dir(),
        f"--input={input} names a file and a folder. Name two files, or two folders.",
    )
    require(source.is_dir() or not source.samefile(target), f"--input names {source} twice.")
    return source, target


class _Job:
    def __init__(self, options: AlignOptions, translate: Translate | None) -> None:
        self._options, self._translate = options, translate
        self._languages = options.source_language or "", options.target_language or ""
        self._codes = LanguageCodes(*self._languages)
        self.written = 0, 0  # Pairs and documents.

    def documents_of_folders(self, source: Path, target: Path) -> Iterator[Document]:
        pairs, unpaired = pair_files(source, target, self._codes, self._options.input_format)
        require(
            pairs,
            f"No file in {source} has a counterpart in {target}. Their names must be the same, or "
            f"differ in the language code: talk.{self._languages[0]}.srt and "
            f"talk.{self._languages[1]}.srt.",
        )
        for path in unpaired:
            logger.warning("Skipping %s: no single file on the other side has its name.", path)
        for pair in tqdm(pairs, desc="Aligning", unit="file", file=sys.stderr):
            try:
                yield from self.documents_of(pair)
            except UserError as error:
                logger.warning("%s That pair of files is left out.", error)
        require(any(self.written), f"Nothing in {source} and {target} could be aligned; see above.")

    def documents_of(self, files: FilePair) -> Iterator[Document]:
        """Refuses the files before it yields anything."""
        require(
            not self._codes.leaning(files.source.name) < 0 < self._codes.leaning(files.target.name),
            f"By their names, {files.source} and {files.target} are the wrong way round: --input "
            f"takes {self._languages[0]} first.",
        )
        source, target = map(self._read, (files.source, files.target), self._languages)
        translations = self._translate(source.documents) if self._translate else []
        translation = list(itertools.chain.from_iterable(translations))
        beads = align(source, target, translation)
        runs = sure_runs(beads, source, target)
        _judge(files, source, target, translation, beads, list(itertools.chain.from_iterable(runs)))
        for number, run in enumerate(runs, 1):
            sources, targets = zip(*(pair_of(bead, source, target) for bead in run), strict=True)
            self.written = self.written[0] + len(run), self.written[1] + 1
            yield Document(f"{one_line(files.name)}#{number}", sources, targets)

    def _read(self, path: Path, language: str) -> Text:
        options = FileOptions(self._options.input_format, self._options.encoding, language)
        # A file named "-" is not standard input.
        layout = read_layout(str(path.absolute() if str(path) == "-" else path), options)
        require(layout.documents, f"There are no sentences in {path}.")
        return Text(layout.documents, layout.times)


def _judge(
    files: FilePair,
    source: Text,
    target: Text,
    translation: list[str],
    beads: list[Bead],
    kept: list[Bead],
) -> None:
    """Says how much was kept, and refuses what is too little to be more than chance."""
    both = f"{files.source} and {files.target}"
    counts = len(source.sentences), len(target.sentences)
    used = sum(len(bead.source) for bead in kept), sum(len(bead.target) for bead in kept)
    shares = used[0] / counts[0], used[1] / counts[1]
    if max(shares) < _LEAST_SHARE:
        copies = sum(is_copy(pair_of(bead, source, target)) for bead in beads)
        require(2 * copies <= min(counts), f"{both} hold the same text, not a translation.")
        raise UserError(
            f"{both} do not seem to translate each other: only {used[0]} of {counts[0]} and "
            f"{used[1]} of {counts[1]} sentences could be paired."
        )
    if len(kept) < _SHORT_TEXT_PAIRS:
        needed = _SOME_SUPPORT if max(shares) >= _MOST_SHARE else _STRONG_SUPPORT
        require(
            support(kept, source, target, translation) > needed,
            f"{both} are too short to show that they translate each other: their {len(kept)} "
            "pair(s) could be chance. Join short texts, or give a --model.",
        )
    logger.info(
        "%s: kept %d pairs, with %d of %d (%.0f%%) and %d of %d (%.0f%%) sentences.",
        *(both, len(kept)),
        *(used[0], counts[0], 100 * shares[0]),
        *(used[1], counts[1], 100 * shares[1]),
    )
    if max(shares) < _USUAL_SHARE or len(kept) < _FEW_PAIRS:
        logger.warning(
            "So little of %s was paired that they may not translate each other. Read the pairs "
            "before you train on them.",
            both,
        )
