"""Roll-up captions: each cue repeats the last rows of the one before, and adds to them."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import regex

from docmt_tf.files.subtitles.cue import Cue
from docmt_tf.files.subtitles.styling import peel
from docmt_tf.languages.words import TAG, ends_sentence, first_letter, split_words, visible

_MAX_ROWS = 4
_MAX_GAP_MS = 5000
_BRIDGE_MS = 100  # A cue this short only moves the rows up.
_WORD_TIME = regex.compile(r"<\d++:[\d:.]++>")
_WORD_MARKUP = regex.compile(rf"{_WORD_TIME.pattern}|</?c(?:\.[^\s<>]*+)?>")


class Row(NamedTuple):
    """A row on screen."""

    spoken: int  # The index of the cue in `Captions.spoken` that has its words.
    source: str
    is_repeat: bool


@dataclasses.dataclass(frozen=True)
class Captions:
    """The cues of a file, with everything that is said in them only once."""

    spoken: list[Cue]  # A cue as it was, or one new row of a cue that rolls.
    shown: list[int | list[Row]]  # For each cue of the file: its index in `spoken`, or its rows.

    def single_rows(self) -> set[int]:
        """The spoken cues that must stay one line."""
        return {row.spoken for rows in self.shown if isinstance(rows, list) for row in rows}

    def roll(self, translated: list[list[str]]) -> Iterator[list[str]]:
        """The lines of each cue of the file, given those of each spoken cue."""
        for rows in self.shown:
            if isinstance(rows, int):
                yield translated[rows]
            else:
                yield [self._show(row, translated[row.spoken][0]) for row in rows]

    def _show(self, row: Row, translation: str) -> str:
        if not row.is_repeat:
            return _with_word_times(translation, _WORD_TIME.findall(row.source))
        source = _without_word_times(row.source)
        if source == self.spoken[row.spoken].lines[0]:
            return translation
        frame = peel(source)  # Tags around the whole cue fall on other rows as it rolls.
        return frame.before + peel(translation).text + frame.after


class _Link(NamedTuple):
    earlier: int  # The index of the cue whose last rows are repeated.
    rows: int


def unroll(cues: list[Cue]) -> Captions:
    """Leaves ordinary cues as they are."""
    links = _find_links(cues)
    first_of_chain = _rolling_cues(cues, links)
    spoken: list[Cue] = []
    shown: list[int | list[Row]] = []
    rows_of: dict[int, list[Row]] = {}
    for index, cue in enumerate(cues):
        if index not in first_of_chain:
            shown.append(len(spoken))
            spoken.append(cue)
            continue
        lines, link = _lines(cue), links.get(index)
        above = rows_of[link.earlier][-link.rows :] if link else []
        rows = [Row(row.spoken, line, True) for row, line in zip(above, lines, strict=False)]
        new_lines = lines[len(rows) :]
        if not new_lines:  # The last row stays on screen, so this time is no silence.
            spoken[rows[-1].spoken] = dataclasses.replace(
                spoken[rows[-1].spoken], end_ms=cue.end_ms
            )
        rows += [Row(at, line, False) for at, line in enumerate(new_lines, len(spoken))]
        spoken += _row_cues(cue, new_lines, cues[first_of_chain[index]])
        rows_of[index] = rows
        shown.append(rows)
    return Captions(spoken, shown)


def _row_cues(cue: Cue, lines: list[str], first: Cue) -> Iterator[Cue]:
    """A cue for each of `lines`, one after the other, at the place where the rolling began."""
    step = max((cue.end_ms - cue.start_ms) // max(len(lines), 1), 1)
    for index, line in enumerate(lines):
        start = cue.start_ms + index * step
        yield dataclasses.replace(
            cue,
            start_ms=start,
            end_ms=start + step,
            lines=[_without_word_times(line)],
            track=first.track,
            alignment=first.alignment,
        )


def _find_links(cues: list[Cue]) -> dict[int, _Link]:
    """The cues that start with the last rows of the cue before, or of the last at their place."""
    links = {}
    latest: dict[tuple[str, str], int] = {}
    for index, cue in enumerate(cues):
        place = (cue.track, cue.alignment)
        for earlier in (latest.get(place, -1), index - 1):
            if earlier >= 0 and (rows := _repeated_rows(cues[earlier], cue)):
                links[index] = _Link(earlier, rows)
                break
        latest[place] = index
    return links


def _repeated_rows(earlier: Cue, later: Cue) -> int:
    if later.start_ms <= earlier.start_ms or later.start_ms - earlier.end_ms > _MAX_GAP_MS:
        return 0
    old, new = _lines(earlier), _lines(later)
    if max(len(old), len(new)) > _MAX_ROWS:
        return 0
    # A row with word times of its own is being spoken now.
    limit = len(list(itertools.takewhile(lambda row: row in old or not is_timed(row), new)))
    old, new = list(map(_plain, old)), list(map(_plain, new))
    counts = [count for count in range(limit, 0, -1) if old[-count:] == new[:count]]
    if not _is_bridge(later) and counts[:1] == [len(new)] and (len(counts) > 1 or len(old) == 1):
        counts.pop(0)  # The same words are said again.
    return counts[0] if counts else 0


def _rolling_cues(cues: list[Cue], links: dict[int, _Link]) -> dict[int, int]:
    """The cues whose repeats are no coincidence, each with the first cue of its chain."""
    first_of: dict[int, int] = {}
    chains = collections.defaultdict(list)
    for index in range(len(cues)):
        first_of[index] = first_of[links[index].earlier] if index in links else index
        chains[first_of[index]].append(index)
    evidence = {
        first: sum(_evidence(cues[links[i].earlier], cues[i], links[i].rows) for i in chain[1:])
        for first, chain in chains.items()
    }
    certain = sum(len(chains[first]) for first, weight in evidence.items() if weight >= 2)
    mostly_rolls = 2 * certain >= len(cues)
    return {
        index: first
        for first, chain in chains.items()
        if evidence[first] >= (1 if mostly_rolls else 2)
        or (certain and is_timed(" ".join(cues[first].lines)))
        for index in chain
    }


def _evidence(earlier: Cue, later: Cue, repeated: int) -> int:
    """2 if one such repeat shows that the captions roll, 1 if it could be chance, or else 0."""
    if is_timed(_lines(earlier)[-1]) and not is_timed(_lines(later)[0]):
        return 2
    rows = plain_rows(later)
    if len(rows) == repeated:
        return int(_is_bridge(later) and not _is_bridge(earlier))
    last, added = rows[repeated - 1 : repeated + 1]
    if last == added:
        return 0
    return 2 if first_letter(added).islower() and not ends_sentence(last) else 1


def plain_rows(cue: Cue) -> list[str]:
    return list(map(_plain, _lines(cue)))


def _lines(cue: Cue) -> list[str]:
    return [line for line in cue.lines if line]


def _plain(line: str) -> str:
    return " ".join(visible(line).split())


def _is_bridge(cue: Cue) -> bool:
    return cue.end_ms - cue.start_ms <= _BRIDGE_MS


def is_timed(line: str) -> bool:
    return bool(_WORD_TIME.search(line))


def _without_word_times(line: str) -> str:
    return " ".join(_WORD_MARKUP.sub("", line).split()) if is_timed(line) else line


def _with_word_times(line: str, times: list[str]) -> str:
    """Spreads `times` over the words, in order. Other tags could cross theirs, so they win."""
    if not times or TAG.search(line):
        return line
    words = split_words(line)
    groups = itertools.groupby(
        range(len(words)), key=lambda at: at * (len(times) + 1) // len(words)
    )
    pieces, space = [], ""
    for step, indices in groups:
        text = "".join(words[index] for index in indices)
        shown, space = space + text.rstrip(" "), " " * text.endswith(" ")
        pieces.append(f"{times[step - 1]}<c>{shown}</c>" if step else shown)
    return "".join(pieces)
