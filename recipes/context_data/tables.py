"""The word tables and sentence frames in `data/`, and how a frame is filled."""

import re
from pathlib import Path
from typing import NamedTuple

from docmt_tf.languages.words import capitalise
from recipes.context_data.languages import Language
from recipes.context_data.sentences import Pair, rewrite

DATA = Path(__file__).parent / "data"
COLUMNS = ("en", "de", "fr")
MAIN_SLOT = re.compile(r"\{(.*?)\}")
OTHER_SLOT = re.compile(r"\[(.*?)\]")
ENGLISH_SANDHI = ((r"\b([Aa]) (?=[aeio]|u[mnp](?!i))", r"\1n "),)


class Row(NamedTuple):
    """A line of a table. `kinds` are those of its heading: the nouns that it is or suits."""

    kinds: tuple[str, ...]
    source: str
    target: str


class Noun(NamedTuple):
    source: str
    target: str
    gender: str
    kind: str  # A heading of `data/nouns.txt`, or "mined"; plurals add an s.

    @property
    def is_plural(self) -> bool:
        return self.kind.endswith("s")


def read_table(name: str, language: Language) -> list[Row]:
    """Reads `English | German | French` lines under `## kinds` headings; `-` skips a language."""
    rows, kinds = [], ()
    for line in (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            kinds = tuple(line.split()[1:])
        elif line and not line.startswith("#"):
            cells = dict(zip(COLUMNS, line.split(" | "), strict=True))
            rows.append(Row(kinds, cells["en"], cells[language.code]))
    return [row for row in rows if row.target != "-"]


def read_words(name: str) -> list[str]:
    lines = (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def fill(frame: Row, language: Language, noun: Noun, other: Noun | None = None) -> Pair:
    """Makes `{...}` agree with `noun`, and `[...]` with `other`."""
    source, target = frame.source, frame.target
    for slot, filler in ((MAIN_SLOT, noun), (OTHER_SLOT, other or noun)):
        source = fill_slots(source, slot, filler.source, filler.gender, language)
        target = fill_slots(target, slot, filler.target, filler.gender, language)
    source, target = rewrite(source, ENGLISH_SANDHI), rewrite(target, language.sandhi)
    return Pair(capitalise(source), capitalise(target))


def fill_slots(text: str, slot: re.Pattern[str], noun: str, gender: str, language: Language) -> str:
    """A slot is N (the noun), O (the noun as an object), `a/b/c`, or a paradigm's masculine."""

    def form(match: re.Match[str]) -> str:
        name = match[1]
        if name == "O" and gender == "m" and re.search(language.weak_noun, noun):
            return noun.removesuffix("e") + "en"
        if name in ("N", "O"):
            return noun
        paradigms = {forms.split("/")[0]: forms for forms in language.paradigms.split()}
        forms = name if "/" in name else paradigms[name]
        return forms.split("/")[language.genders.index(gender)].replace("_", " ")

    return slot.sub(form, text)
