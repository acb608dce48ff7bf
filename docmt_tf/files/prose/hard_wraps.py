"""Tells the line breaks that an editor made to fit a width from those that an author meant."""

import itertools

import regex
import wcwidth

from docmt_tf.languages.hyphens import ends_in_hyphen
from docmt_tf.languages.sentences import is_abbreviation, split_sentences
from docmt_tf.languages.words import ends_sentence, first_letter, split_words

_USUAL_WIDTHS = range(36, 133)
_FULL_SHARE = 0.8  # Text wrapped by hand, or edited since, has a ragged edge.
_MIN_CLAUSE_WORDS = 3
_MIN_TURNS_AFTER_PROSE = 2
_MIN_VERSE_LINES = 4
# A chat program writes AM and PM by its own settings, whatever language the messages are in.
_SPEAKER_LABEL = regex.compile(
    r"""(?:[\[(]?\d[\d:/., -]{2,20}(?:[AaPp][Mm])?[\])]?[ -]{1,3})?  # The time of a message.
    (?: <[^\s<>]{1,30}>
      | [*_\[]{0,2} [\p{L}@][\w.'’@-]{0,30} (?:[ ][\p{Lu}\d\#][\w.'’-]{0,30}){0,3}
        (?:[ ]?[(\[][^()\[\]]{1,30}[)\]])? [*_\]]{0,2} [ ]?: [*_]{0,2}
    )(?:\s|$) | \w{1,12}：""",
    regex.VERBOSE,
)


def wrap_width(lines: list[str]) -> int:
    """The width of the widest line that could have been broken, unlike a long URL."""
    breakable = [line for line in lines if len(split_words(line)) > 1]
    return max(map(wcwidth.width, breakable or lines))


def find_hard_wraps(lines: list[str], language: str | None) -> list[bool]:
    """For each break between the lines of one block, whether the text runs on across it."""
    wraps: list[bool] = []
    for start, end in itertools.pairwise([0, *_later_turns(lines), len(lines)]):
        wraps += [*_find_wraps_in_turn(lines[start:end], language), False]
    return wraps[:-1]


def _later_turns(lines: list[str]) -> list[int]:
    """The lines after the first that open with a speaker's label, if this is a transcript."""
    labelled = [index for index, line in enumerate(lines) if _SPEAKER_LABEL.match(line)]
    # Wrapped prose can start a line with "this:" too.
    if 2 * len(labelled) <= len(lines) or labelled[0] > 0:
        labelled = [index for index in labelled if not _starts_small(lines[index])]
        if not labelled or (labelled[0] > 0 and len(labelled) < _MIN_TURNS_AFTER_PROSE):
            return []
    return [index for index in labelled if index > 0]


def _find_wraps_in_turn(lines: list[str], language: str | None) -> list[bool]:
    if len(lines) == 1:
        return []
    width = wrap_width(lines)
    breaks = list(itertools.pairwise(lines))
    full = [_is_full(line, following, width) for line, following in breaks]
    # Only where sentences have capitals and full stops does a small letter mean anything.
    is_prose = any(map(ends_sentence, lines)) and not all(map(_starts_small, lines))
    mid_clause = [is_prose and _stops_mid_clause(line, following) for line, following in breaks]
    is_plausible = width in _USUAL_WIDTHS or (any(mid_clause) and width < _USUAL_WIDTHS.start)
    if is_plausible and _is_filled(lines, full, language):
        return [is_full or is_mid for is_full, is_mid in zip(full, mid_clause, strict=True)]
    return mid_clause


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next word would hardly have fitted."""
    next_word = "".join(split_words(following)[:1]).rstrip()
    return wcwidth.width(f"{line} {next_word}") > _FULL_SHARE * width


def _is_filled(lines: list[str], full: list[bool], language: str | None) -> bool:
    """Whether the block was filled to a width, rather than given one sentence or item a line."""
    closed = [_is_closed(line, language) for line in lines[:-1]]
    forced = sum(is_full and not is_closed for is_full, is_closed in zip(full, closed, strict=True))
    if not forced or 2 * forced < sum(closed):
        return False
    if not _is_closed(lines[-1], language) and not any(map(ends_sentence, lines)):
        return not _starts_small(lines[0]) and any(map(_starts_small, lines))
    return not _is_verse(lines, language)


def _is_verse(lines: list[str], language: str | None) -> bool:
    """Whether every line starts with a capital, and no sentence starts within one."""
    return len(lines) >= _MIN_VERSE_LINES and all(
        first_letter(line).isupper() and len(split_sentences(line, language)) == 1 for line in lines
    )


def _stops_mid_clause(line: str, following: str) -> bool:
    if ends_sentence(line) or line.endswith(":") or not _starts_small(following):
        return False
    return len(line.split()) >= _MIN_CLAUSE_WORDS or ends_in_hyphen(line)


def _is_closed(line: str, language: str | None) -> bool:
    if ends_sentence(line):
        return not is_abbreviation(line.split()[-1], language)
    return line.endswith((":", ";"))


def _starts_small(line: str) -> bool:
    return first_letter(line).islower()
