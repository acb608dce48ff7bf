"""The words in which translations of one sentence differ."""

import difflib
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

# Punctuation, kana and Han characters are compared one by one, everything else word by word.
_SINGLES = r"!-/:-@\[-`{-~«»\u2010-\u2027\u3001-\u30ff\u3400-\u9fff\uff00-\uffef"
_TOKEN = re.compile(rf"[{_SINGLES}]|[^\s{_SINGLES}]+")


class Span(NamedTuple):
    text: str
    marked: bool


def mark_differences(translations: Sequence[str]) -> list[list[Span]]:
    """Marks each translation where it departs from the first, and the first where any does."""
    baseline, *others = [_TOKEN.findall(text) for text in translations]
    changed = [set[int]() for _ in translations]
    for tokens, own_changes in zip(others, changed[1:], strict=True):
        matcher = difflib.SequenceMatcher(a=baseline, b=tokens)
        for operation, baseline_start, baseline_end, start, end in matcher.get_opcodes():
            if operation != "equal":
                changed[0].update(range(baseline_start, baseline_end))
                own_changes.update(range(start, end))
    return [_spans(text, indices) for text, indices in zip(translations, changed, strict=True)]


def _spans(text: str, changed: set[int]) -> list[Span]:
    """Cuts `text` around each run of changed tokens; the spans join up to `text` again."""
    spans, done = [], 0
    tokens = enumerate(_TOKEN.finditer(text))
    for marked, run in itertools.groupby(tokens, key=lambda token: token[0] in changed):
        if marked:
            matches = [match for _, match in run]
            start, end = matches[0].start(), matches[-1].end()
            spans += [Span(text[done:start], False), Span(text[start:end], True)]
            done = end
    return [span for span in [*spans, Span(text[done:], False)] if span.text]
