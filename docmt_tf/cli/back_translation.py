"""Makes corpora of documents that exist only in the target language."""

import functools
import logging
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.alignment.corpus_output import CorpusOutput
from docmt_tf.backends.journal import Journal
from docmt_tf.cli.command import Command
from docmt_tf.cli.interruption import stopping_promptly
from docmt_tf.cli.systems import SystemName
from docmt_tf.corpora.corpus_file import one_line
from docmt_tf.documents import Document, Translation
from docmt_tf.errors import UserError
from docmt_tf.files.folders import list_documents
from docmt_tf.files.reading import FileOptions, read_layout
from docmt_tf.options import require
from docmt_tf.storage import atomic
from docmt_tf.storage.integrity import checksum, file_checksum
from docmt_tf.storage.locations import Kind, locate
from docmt_tf.translator import Translator

# Sampled sources teach more than the beam's, which are too regular (Edunov et al. 2018).
_SAMPLING = {"sample_top": 10}

_log = logging.getLogger(__name__)


def back_translate(command: Command, cache_dir: Path) -> None:
    """The corpora stay in the run folder, so a resumed run does not load the reverse model."""
    if not command.train_monolingual:
        return
    job = _Job(command, cache_dir)
    with stopping_promptly(lambda: "Stopped. The same command resumes."):
        for original, output in command.back_translations():
            job.write(original, output)


class _Job:
    def __init__(self, command: Command, cache_dir: Path) -> None:
        self._command, self._cache_dir = command, cache_dir
        self._model = SystemName.parse(command.reverse_model or "", "reverse_model")
        self._options = FileOptions(command.input_format, command.encoding, command.target_language)

    def write(self, original: Path, output: CorpusOutput) -> None:
        files = list_documents(original, self._options) if original.is_dir() else [original]
        reading = self._options.input_format, self._options.encoding
        key = checksum(ascii((self._model.text, reading, [*map(file_checksum, files)])).encode())
        record = Path(output.docids).with_suffix(".key")
        if (
            all(Path(x).is_file() for x in (record, *output))
            and record.read_bytes() == key.encode()
        ):
            _log.info("Reusing the back-translation of %s.", original)
            return
        for file in files:  # A fault in the last file must not wait for the others' translation.
            self._read(file)
        _log.info("Back-translating %s into %s.", original, output.source)
        journal = Journal(self._cache_dir, key)
        translator = self._translator.with_journal(journal)
        record.unlink(missing_ok=True)
        output.write(self._documents(original, files, translator), files)
        atomic.write_text(record, key)
        journal.discard()

    @functools.cached_property
    def _translator(self) -> Translator:
        name = self._model.model
        usual = {} if locate(name).kind is Kind.EXPORT else _SAMPLING  # Its search is fixed.
        try:
            return Translator.load(
                name,
                source_language=self._command.target_language,
                target_language=self._command.source_language,
                cache_dir=self._cache_dir,
                **{**usual, **self._model.flags},
            )
        except UserError as error:
            pair = f"{self._command.target_language} into {self._command.source_language}"
            raise UserError(f"--reverse_model must translate {pair}. {error}") from error

    def _read(self, file: Path) -> list[list[str]]:
        return read_layout(str(file.absolute()), self._options).documents

    def _documents(
        self, original: Path, files: list[Path], translator: Translator
    ) -> Iterator[Document]:
        total = kept = 0
        for file in files:
            documents = self._read(file)
            translations = translator.translate_checked(documents) if documents else []
            for targets, sources in zip(documents, translations, strict=True):
                total += len(targets)
                for run in _sound_runs(sources, targets):
                    yield Document(f"{one_line(file.name)}#{kept + 1}", *zip(*run, strict=True))
                    kept += len(run)
        require(total, f"There are no sentences in {original}.")
        require(kept, f"--reverse_model gave only doubtful translations of {original}.")
        _log.info("%s: kept %d of %d sentences; the others are doubtful.", original, kept, total)


def _sound_runs(sources: list[Translation], targets: list[str]) -> list[list[tuple[str, str]]]:
    """A doubtful translation is left out, and no context reaches across its gap."""
    runs: list[list[tuple[str, str]]] = [[]]
    for source, target in zip(sources, targets, strict=True):
        if source.problems:
            runs.append([])
        else:
            runs[-1].append((one_line(source.text), one_line(target)))
    return list(filter(None, runs))
