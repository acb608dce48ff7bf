"""Finds faults in English-to-German translations by other means than the product's checks."""

import re
import zlib
from collections.abc import Callable

from sacrebleu.metrics import CHRF

# Words that are not also German, unlike "was", "will" and "in".
_ENGLISH = re.compile(
    r"\b(?:the|and|of|to|is|are|were|you|your|it|that|this|with|for|not|have|has|what|they|she"
    r"|his|we|my|be|but|from|there|would|don't|[Ii]'m)\b"
)
_REPEATED_PHRASE = re.compile(r"\b((?:\w+ ){1,12}?)\1{2,}")
_REPEATED_SYLLABLE = re.compile(r"([^\W\d]{1,5})\1{3,}")
_ENDED = re.compile(r"(?<!\.)[.!?]\W*$")
_ANY_END = re.compile(r"[.!?…:;]\W*$")
_DANGLING = re.compile(r"(?:\b(?:und|oder|dass|weil|eines?|einem|des)|, (?:der|die|das))\W*$")
_NUMBER = re.compile(r"\d+(?:[,. ]\d{3})*")
_LEAST_IN_DIGITS = 13  # German spells smaller numbers out.
_SHORT = 30  # Characters, below which a length says little.


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _packed_share(text: str) -> float:
    return len(zlib.compress(text.encode())) / max(len(text.encode()), 1)


def loop(source: str, target: str) -> bool:
    def longest_run(text: str) -> int:
        spaced = " ".join(_words(text)) + " "
        found = [*_REPEATED_PHRASE.finditer(spaced), *_REPEATED_SYLLABLE.finditer(spaced)]
        return max((len(run[0]) // len(run[1]) for run in found), default=0)

    packs_too_well = _packed_share(target) < 0.7 * _packed_share(source) and len(target) > 80
    return longest_run(target) > longest_run(source) or packs_too_well


def copy(source: str, target: str) -> bool:
    is_alike = len(_words(source)) > 2 and CHRF().sentence_score(target, [source]).score > 80
    return is_alike or len(_ENGLISH.findall(target)) > 1


def cut_off(source: str, target: str) -> bool:
    stops = not _ANY_END.search(target) or bool(_DANGLING.search(target))
    return stops and bool(_ENDED.search(source))


def length(source: str, target: str) -> bool:
    return max(len(source), len(target)) > _SHORT and not 0.6 < len(target) / len(source) < 2


def number(source: str, target: str) -> bool:
    given, written = (
        {int(re.sub(r"\D", "", digits)) for digits in _NUMBER.findall(text)}
        for text in (source, target)
    )
    return any(value >= _LEAST_IN_DIGITS for value in given - written)


def quotes(source: str, target: str) -> bool:
    """One side leaves a quotation open, and the other does not."""
    marks = [len(re.findall(r'["“”„«»]', text)) for text in (source, target)]
    return sum(marks) % 2 == 1 and "‘" not in source and "’" not in source


DETECTORS: tuple[Callable[[str, str], bool], ...] = loop, copy, cut_off, length, number, quotes


def faults_of(source: str, target: str) -> list[str]:
    return [detector.__name__ for detector in DETECTORS if detector(source, target)]
