import itertools
import random
import re

import pytest

from tests.files.layout_helpers import (
    cue_rows,
    sentences_of,
    srt,
    stamp,
    subtitles,
    timed,
    translated,
    unchanged,
)


def plain(row):
    return re.sub(r"<[^>]*>", "", row)


def automatic_captions(rows):
    """Each row is spoken below the one before, then moved up by a cue of 10 ms."""
    cues, above = [], " "
    for index, row in enumerate(rows):
        start, (first, *rest) = 3000 * index, row.split()
        times = (stamp(start + 200 * at).replace(",", ".") for at in itertools.count(1))
        spoken = first + "".join(f"<{next(times)}><c> {word}</c>" for word in rest)
        cues += [(start, start + 2990, f"{above}\n{spoken}")]
        cues += [(start + 2990, start + 3000, f"{row}\n ")]
        above = row
    return timed("vtt", cues, ["align:start position:0%"] * len(cues))


def rolling(input_format, rows, height):
    shown = [rows[max(end - height, 0) : end] for end in range(1, len(rows) + 1)]
    return subtitles(input_format, *map("\n".join, shown))


def test_automatic_captions_are_translated_once_and_keep_their_word_times():
    text = automatic_captions(["first you tie", "the boat up"])
    assert sentences_of(text, "vtt") == ["first you tie the boat up"]
    assert translated(text, "vtt", unchanged) == text
    result = translated(text, "vtt", lambda _: "erst binden Sie das Boot an")
    assert result == automatic_captions(["erst binden Sie", "das Boot an"])


def test_a_row_said_twice_in_rolling_captions_is_translated_twice():
    rows = ["Pull the rope.", "Harder.", "Harder.", "Harder.", "That will do."]
    assert sentences_of(automatic_captions(rows), "vtt") == rows
    assert sentences_of(rolling("srt", rows, 2), "srt") == rows


@pytest.mark.parametrize(
    "cues",
    [
        ["Row.", "Row.", "Row."],
        ["Who is there?\nOpen up.", "Open up.\nIt is cold."],
        ["Run!\nRun!", "Run!\nRun!", "Run!\nRun!"],
        ["- Left?\n- Right.", "- Left?\n- Right."],
    ],
)
def test_a_repeat_in_ordinary_subtitles_is_speech(cues):
    lines = [line.removeprefix("- ") for cue in cues for line in cue.split("\n")]
    assert sentences_of(srt(*cues), "srt") == lines


def test_tags_around_a_rolling_cue_stay_around_it():
    frames = ["<i>{0}</i>", "<i>{0}\n{1}</i>", "<i>{1}\n{2}</i>"]
    rows = ["the tide is", "coming in so", "we must hurry."]
    result = translated(srt(*(frame.format(*rows) for frame in frames)), "srt", str.upper)
    assert result == srt(*(frame.format(*map(str.upper, rows)) for frame in frames))


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("kind", ["automatic", ("srt", 2), ("srt", 3), ("vtt", 2), ("vtt", 3)])
def test_any_translation_is_shown_once_and_still_rolls(kind, seed):
    rng = random.Random(seed)
    numbers = itertools.count()

    def words(prefix, most):
        return " ".join(f"{prefix}{next(numbers)}" for _ in range(rng.randint(2, most)))

    rows = [words("en", 7) + rng.choice(["", "", ",", "."]) for _ in range(rng.randint(3, 12))]
    input_format = "vtt" if kind == "automatic" else kind[0]
    text = automatic_captions(rows) if kind == "automatic" else rolling(kind[0], rows, kind[1])
    assert " ".join(sentences_of(text, input_format)) == " ".join(rows)

    targets = []

    def translate(sentence):
        targets.append(" ".join(words("de", 3) for _ in sentence.split()[::2]) + ".")
        return targets[-1]

    result = translated(text, input_format, translate)
    assert re.findall(".*-->.*", result) == re.findall(".*-->.*", text)
    translation_of = {" ": " "}
    for before, after in zip(cue_rows(text), cue_rows(result), strict=True):
        for source, target in zip(before, after, strict=True):
            assert translation_of.setdefault(plain(source), plain(target)) == plain(target)
            times = re.findall(r"<\d[^>]*>", target)
            assert times == sorted(set(times) & set(re.findall(r"<\d[^>]*>", source)))
    assert " ".join(map(translation_of.get, rows)) == " ".join(targets)
    assert " ".join(sentences_of(result, input_format)) == " ".join(targets)
