"""Whole lines that recur in any app or film, and that small models take word for word.

A table in `phrases/` has a column for each language, with `-` where one has no translation.
English variants are separated by `/`, and the rows under `## <slot>` fill that slot in the others.
"""

import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.languages.codes import base_language
from docmt_tf.languages.record import language_of

_TABLES = Path(__file__).with_name("phrases")
_SLOT = re.compile(r"<\w+>")


@functools.cache
def phrasebook(source: str | None, target: str | None) -> dict[str, tuple[str, str]]:
    """Each line in small letters, with its informal and its formal translation."""
    languages, entries = (base_language(source), base_language(target)), []
    for line, translation in _written_out("labels", *languages):
        entries += [(line, translation)]
        if line[-1].isalpha():
            entries += [(line + end, translation + end) for end in ("...", "…")]
    for line, translation in _written_out("captions", *languages):
        entries += [(form.format(line), form.format(translation)) for form in ("({})", "[{}]")]
    exclamation = language_of(target).exclamation
    for line, forms in _written_out("idioms", *languages):
        for end, theirs in [("", "")] if line.endswith("?") else [(".", "."), ("!", exclamation)]:
            entries += [(line + end, forms.replace("/", f"{theirs}/") + theirs)]
    # A row of its own goes before one that a frame makes.
    listed = {line.lower(): forms.split("/") for line, forms in reversed(entries)}
    return {line: (forms[0], forms[-1]) for line, forms in listed.items()}


def _written_out(table: str, source: str, target: str) -> Iterator[tuple[str, str]]:
    rows = _rows(table, source, target)
    for frame in rows.get("", ()):
        slots = _SLOT.findall(frame[0])
        for fillers in itertools.product(*(rows[slot] for slot in slots)):
            line, translation = frame
            for slot, (word, theirs) in zip(slots, fillers, strict=True):
                line, translation = line.replace(slot, word), translation.replace(slot, theirs)
            yield line, translation


def _rows(table: str, source: str, target: str) -> dict[str, list[tuple[str, str]]]:
    """By the slot that they fill; the lines themselves are under none."""
    text = (_TABLES / f"{table}.txt").read_text(encoding="utf-8")
    header, *lines = (line for line in text.splitlines() if not line.startswith("# "))
    first, *others = columns = header.split(" | ")
    rows: dict[str, list[tuple[str, str]]] = {}
    slot = ""
    for line in lines if source == first and target in others else ():
        if line.startswith("## "):
            slot = line.removeprefix("## ")
        elif (cells := dict(zip(columns, line.split(" | "), strict=True)))[target] != "-":
            rows.setdefault(slot, []).extend((x, cells[target]) for x in cells[source].split("/"))
    return rows
