"""Token ids as words, since a pronoun may be cut into pieces that say nothing alone."""

from typing import NamedTuple

import numpy as np
import regex

from docmt_tf.data.padded import PAD
from docmt_tf.data.vocabulary import Vocabulary

# In a script without spaces, each piece counts as a word. U+FFFD is a byte of a letter.
_SPACED_LETTER = regex.compile(
    r"[[\p{L}\p{M}\uFFFD]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]]",
    regex.V1,
)


class Word(NamedTuple):
    text: str  # In small letters if it is the first, whose capital says nothing.
    tokens: slice


class WordCutter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._spellings = vocabulary.spellings
        texts = [spelling.decode(errors="replace") for spelling in self._spellings]
        self._goes_on = [bool(_SPACED_LETTER.match(text[:1])) for text in texts]
        self._is_open = [bool(_SPACED_LETTER.match(text[-1:])) for text in texts]

    def __call__(self, row: np.ndarray) -> list[Word]:
        """Punctuation and numbers are words too."""
        ids = row[row != PAD].tolist()
        starts = [at for at in range(len(ids)) if not (at and self._joins(ids[at - 1], ids[at]))]
        words, is_first = [], True
        for start, end in zip(starts, [*starts[1:], len(ids)], strict=False):
            spelling = b"".join(self._spellings[token] for token in ids[start:end])
            text = spelling.decode(errors="ignore").strip()
            words.append(Word(text.lower() if is_first else text, slice(start, end)))
            is_first &= not text.isalpha()
        return words

    def _joins(self, token: int, following: int) -> bool:
        return self._spellings[token] == b" " or (self._is_open[token] and self._goes_on[following])
