"""Captions that grow: each cue repeats all of the one before, and adds a word or so."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

from docmt_tf.files.subtitles.cue import Cue
from docmt_tf.files.subtitles.roll_up import is_timed, plain_rows
from docmt_tf.files.subtitles.styling import carry_styles
from docmt_tf.languages.words import ends_sentence, join_text, split_unbreakable

_MAX_GAP_MS = 1000


@dataclasses.dataclass(frozen=True)
class Growth:
    """Only the last stage of a caption is translated. The others show a part of that."""

    cues: list[Cue]
    captions: list[list[int]]  # For each, the indices of its stages. Most cues are their only one.

    @classmethod
    def of(cls, cues: list[Cue]) -> "Growth":
        captions = []
        for chain in _chains(cues):
            grows = _grows([cues[index] for index in chain])
            captions += [chain] if grows else [[index] for index in chain]
        return cls(cues, sorted(captions))

    def full_grown(self) -> list[Cue]:
        """A cue for each caption, which lasts as long as all its stages."""
        return [
            dataclasses.replace(self.cues[stages[-1]], start_ms=self.cues[stages[0]].start_ms)
            for stages in self.captions
        ]

    def regrow(self, translated: Iterable[list[str]]) -> list[list[str]]:
        """The lines of each cue of the file, given those of each full-grown one."""
        shown = {}
        for stages, lines in zip(self.captions, translated, strict=True):
            shown[stages[-1]] = lines
            if len(stages) > 1:
                sources = [plain_rows(self.cues[index]) for index in stages]
                shown.update(zip(stages[:-1], _early_stages(sources, lines), strict=True))
        return [shown[index] for index in range(len(self.cues))]


def _chains(cues: list[Cue]) -> list[list[int]]:
    """Runs of cues at one place, each of which starts with the text of the one before."""
    chains: list[list[int]] = []
    latest: dict[tuple[str, str], list[int]] = {}
    for index, cue in enumerate(cues):
        place = (cue.track, cue.alignment)
        if place not in latest or not _extends(cues[latest[place][-1]], cue):
            chains.append([])
            latest[place] = chains[-1]
        latest[place].append(index)
    return chains


def _extends(earlier: Cue, later: Cue) -> bool:
    is_next = earlier.start_ms < later.start_ms <= earlier.end_ms + _MAX_GAP_MS
    has_word_times = any(map(is_timed, [*earlier.lines, *later.lines]))
    if not is_next or has_word_times or earlier.speaker != later.speaker:
        return False
    return join_text(plain_rows(later)).startswith(join_text(plain_rows(earlier)))


def _grows(chain: list[Cue]) -> bool:
    """Whether rows get longer, and not by chance. Cues that only gain rows roll up instead."""
    steps = [
        (join_text(old), join_text(new))
        for old, new in itertools.pairwise(map(plain_rows, chain))
        if new[: len(old)] != old
    ]
    unfinished = [(old, new) for old, new in steps if not ends_sentence(old)]
    adds_words = any(old[-1].isalnum() and new.startswith(f"{old} ") for old, new in unfinished)
    return adds_words or len(unfinished) > 1


def _early_stages(sources: list[list[str]], lines: list[str]) -> Iterator[list[str]]:
    """Each stage but the last shows as much of `lines` as it had of the source's rows."""
    above, last = sources[0][:-1], sources[-1]
    # Rows that have rolled up from an earlier caption are there from the start.
    settled = len(above) if len(lines) == len(last) and above == last[: len(above)] else 0
    words: list[str] = []
    for line in lines[settled:]:
        words += split_unbreakable(line) or [""]
        words[-1] += "\n"
    length = max(len(join_text(last[settled:])), 1)
    for rows in sources[:-1]:
        count = max(round(len(words) * len(join_text(rows[settled:])) / length), 1)
        (closed,) = carry_styles(["\n".join([*lines[:settled], "".join(words[:count]).rstrip()])])
        yield closed.split("\n")
