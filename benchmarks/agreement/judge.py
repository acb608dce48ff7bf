"""Does a German pronoun agree with the noun that the same translation chose?"""

import dataclasses
import enum
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from docmt_tf.storage.text_file import read_lines

ITEMS = Path(__file__).with_name("items-en-de.jsonl")

# No item calls for a dative, whose "ihm" is both masculine and neuter, nor for a "sie" that
# means "she", "they" or "you".
_PRONOUN_GENDERS = {"er": "masculine", "ihn": "masculine", "sie": "feminine", "es": "neuter"}


class Verdict(enum.StrEnum):
    AGREES = "agrees"
    DISAGREES = "disagrees"
    NO_NOUN = "noun_not_identified"
    NO_PRONOUN = "pronoun_not_identified"


@dataclasses.dataclass(frozen=True)
class Item:
    """Two sentences, and the gender of each German noun likely for the "it" of the second."""

    source: Sequence[str]
    nouns: Mapping[str, str]

    @property
    def gender(self) -> str:
        """That of the likeliest noun, which is listed first."""
        return next(iter(self.nouns.values()))


def read_items() -> list[Item]:
    return [Item(**json.loads(line)) for line in read_lines(ITEMS)]


def judge(item: Item, translation: Sequence[str]) -> Verdict:
    first, second = (re.findall(r"\w+", sentence) for sentence in translation)
    noun_genders = {_noun_gender(word, item.nouns) for word in first} - {None}
    pronoun_genders = {_PRONOUN_GENDERS.get(word.lower()) for word in second} - {None}
    if len(noun_genders) != 1:
        return Verdict.NO_NOUN
    if len(pronoun_genders) != 1:
        return Verdict.NO_PRONOUN
    return Verdict.AGREES if noun_genders == pronoun_genders else Verdict.DISAGREES


def _noun_gender(word: str, nouns: Mapping[str, str]) -> str | None:
    """A compound has the gender of its head, the longest listed noun that it ends in."""
    heads = [noun for noun in nouns if word[0].isupper() and word.lower().endswith(noun.lower())]
    return nouns[max(heads, key=len)] if heads else None
