"""Sentences as sets of stems, spelt so that names, numbers and cognates meet across languages."""

import functools
import itertools
import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from docmt_tf.documents.words import UNSPACED

_STEM_LETTERS = 5
_TOKEN = regex.compile(
    r"\d+(?:[., ]\d{3}(?!\d))*"
    rf"|(?=[{UNSPACED}])\X|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+"
    r"""|[?!:;,(\[%$€♪♫"“”„«»「」–—؟]|--|\.\.\.""",
    regex.V1,
)
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_ALIKE = str.maketrans("kzy“”„«»「」–؟", 'cci"""""""—?')


class Stems:
    """The stems of each sentence, as numbers. Two texts share one `numbering`."""

    def __init__(self, sentences: Sequence[str], numbering: dict[str, int]) -> None:
        sets = [
            [numbering.setdefault(stem, len(numbering)) for stem in stems_of(sentence)]
            for sentence in sentences
        ]
        self.ids = np.fromiter(itertools.chain.from_iterable(sets), np.int64)
        self.sizes = np.array(list(map(len, sets)))
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])
        self.sentences = np.repeat(np.arange(len(sets)), self.sizes)  # That of each id.

    def within(self, sentences: range) -> slice:
        """Where their stems lie in `ids`."""
        return slice(self.starts[sentences.start], self.starts[sentences.stop])


def stems_of(sentence: str) -> list[str]:
    """Each only once. Telling punctuation counts too."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", sentence))
    return list(dict.fromkeys(map(_stem, tokens)))


@functools.lru_cache(1 << 16)
def _stem(token: str) -> str:
    if token[0].isdecimal():
        return "".join(str(int(digit)) for digit in token if digit.isdecimal())
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", token.casefold()))
    return plain.replace("ph", "f").replace("--", "—").translate(_ALIKE)[:_STEM_LETTERS]
