"""What `--mode=translate` does."""

import functools
import itertools
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from docmt_tf.backends.journal import Journal
from docmt_tf.cli.command import Command
from docmt_tf.cli.inputs import file_options
from docmt_tf.cli.interruption import stopping_promptly
from docmt_tf.config import SearchConfig
from docmt_tf.documents import Link, Stretch, Translated, Translation
from docmt_tf.files.file_translation import Model, translate_files
from docmt_tf.files.reading import is_repeatable, read_layout
from docmt_tf.options import Flags
from docmt_tf.storage.output_file import real_path, write_lines
from docmt_tf.translator import Translator


def run_translation(
    command: Command,
    flags: Flags,
    cache_dir: Path,
    load: Callable[[], tuple[Translator, Flags]],
) -> None:
    """`load` gives the translator and the options of its requests."""
    journal = None
    if is_repeatable(command.input):
        source = os.fstat(sys.stdin.fileno()).st_ino if command.input == "-" else None
        places = [real_path(name) for name in (command.input, command.output)]
        journal = Journal(cache_dir, repr((places, source, command, SearchConfig.select(flags))))

    def last_words() -> str:
        is_kept = journal and journal.is_working
        return "Stopped. The same command resumes." if is_kept else "Stopped."

    with stopping_promptly(last_words):
        translator, request = load()
        resuming = translator.with_journal(journal) if journal else translator
        translate_input(command.in_languages_of(translator.config), resuming, request)
    if journal:
        journal.discard()


def translate_input(command: Command, translator: Translator, request: Flags) -> None:
    options = file_options(command)
    settled: list[tuple[str, str]] = []

    def in_one_form(documents: list[list[str]]) -> Flags:
        """A file's tables, notes and strings are documents, yet share one form of address."""
        is_one_file = len(documents) > 1 and command.input_format != "lines"
        return translator.in_one_form(documents, **request) if is_one_file else request

    def whole(documents: list[list[str]]) -> list[list[Translation]]:
        """A document that is translated already only votes on that form."""
        are_new = [any(not isinstance(x, Translated) for x in lines) for lines in documents]
        new = itertools.compress(documents, are_new)
        own = in_one_form(documents)
        found = iter(translator.translate_checked(new, **own))
        results = [
            next(found) if is_new else [x.translation for x in lines if isinstance(x, Translated)]
            for lines, is_new in zip(documents, are_new, strict=True)
        ]
        if command.settle_terms:
            results, terms = translator.settle_terms(documents, results, **own)
            settled.extend(terms)
        return results

    def link_words(pairs: Sequence[tuple[str, str]]) -> list[list[Link | Stretch]]:
        """A memory knows where the tags of its own translations stand."""
        memory, links = translator.memory(**request), translator.link_words(pairs)
        given = (memory.stretches(*pair) if memory else [] for pair in pairs)
        return [[*own, *known] for own, known in zip(links, given, strict=True)]

    def fingerprint() -> str | None:
        own = translator.fingerprint(**request)
        return own and f"{own} {command.settle_terms}"

    if command.n_best is None:
        stream = functools.partial(translator.translate_items, **request)
        model = Model(
            whole, None if command.settle_terms else stream, link_words, fingerprint, settled
        )
        translate_files(command.input, command.output, model, options)
        return
    documents = read_layout(command.input, options).documents
    found = translator.n_best(documents, command.n_best, **in_one_form(documents))
    rows = (
        "\t".join([str(number), f"{score:.4f}", text.replace("\t", " ")])
        for number, alternatives in enumerate(itertools.chain(*found), 1)
        for text, score in alternatives
    )
    write_lines(command.output, rows)
