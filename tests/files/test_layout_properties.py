"""Whatever the file, an identity translator keeps its words and its structure."""

import contextlib
import random
import re
import textwrap

import pysubs2
import pytest

from docmt_tf.errors import UserError
from tests.files.layout_helpers import srt, translated, unchanged

WORDS = [
    *[
        "the",
        "boat",
        "went",
        "under",
        "a",
        "bridge",
        "slowly,",
        "Paris",
        "I",
        "don't",
        "Dr.",
        "3.5",
    ],
    *["Łódź", "море", "🦊", "%s", "https://example.org/a.B?c=d", '"so"', "(well)", "well-known"],
]
STYLED_WORDS = [*WORDS, "<i>very old</i>", "<b>now</b>"]
MARGINS = [("", ""), ("    ", ""), ("  ", "  "), ("- ", "  "), ("12. ", "    "), ("> ", "> ")]
NOISE = [*"<>{}[]()-–.?!…,'\"#|\t\\♪ \n\n\r\f\u00a0你。ก1aB", "<i>", "</i>", "...", "```", "1. "]
TAG = re.compile(r"<[^>]*>|\{[^}]*\}")


def random_words(rng, vocabulary):
    words = []
    for _ in range(rng.randint(1, 4)):
        words += ["Then", *rng.choices(vocabulary, k=rng.randint(0, 18))]
        words.append("end" + rng.choice([".", ".", "?", "!", "...", ""]))
    return words


def random_paragraph(rng):
    first, later = rng.choice(MARGINS)
    return textwrap.fill(
        " ".join(random_words(rng, WORDS)),
        rng.choice([40, 72, 1000]),
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )


def random_cues(rng):
    cues = []
    for _ in range(4):
        words = random_words(rng, STYLED_WORDS)
        frame = rng.choice(["{}", "{}", "<u>{}</u>", "{{\\an8}}{}", "♪ {} ♪", "- Who?\n- {}"])
        while words:
            size = rng.randint(1, 7)
            cues.append(frame.format(" ".join(words[:size])))
            words = words[size:]
    return cues


def subtitle_file(rng, input_format, cues):
    text = srt(*cues, pauses={index: rng.choice([0, 0, 600, 5000]) for index in range(len(cues))})
    if input_format == "vtt":
        return "WEBVTT\n\n" + re.sub(r",(?=\d{3})", ".", text)
    if input_format == "ass":
        return pysubs2.SSAFile.from_string(text, "srt").to_string("ass")
    return text


def events_of(text, input_format):
    return pysubs2.SSAFile.from_string(text, input_format, keep_html_tags=True).events


def words_of(event):
    return event.text.replace(r"\N", " ").split()


@pytest.mark.parametrize("seed", range(40))
def test_prose_keeps_its_words_paragraphs_and_margins(seed):
    rng = random.Random(seed)
    text = "".join(random_paragraph(rng) + "\n" * rng.randint(2, 4) for _ in range(6))
    result = translated(text, "text", unchanged)
    assert re.findall(r"\n\n+", result) == re.findall(r"\n\n+", text)
    for before, after in zip(re.split(r"\n\n+", text), re.split(r"\n\n+", result), strict=True):
        assert after.replace("\n>", " ").split() == before.replace("\n>", " ").split()
        assert set(re.findall(r"(?m)^[ >]*", after)) == set(re.findall(r"(?m)^[ >]*", before))
    # The words came through the translator, not around it.
    assert not re.search("[a-z]", translated(text, "text", str.upper))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("input_format", ["srt", "vtt", "ass"])
def test_every_cue_keeps_its_times_words_and_tags(input_format, seed):
    rng = random.Random(seed)
    text = subtitle_file(rng, input_format, random_cues(rng))
    result = translated(text, input_format, unchanged)
    pairs = zip(events_of(text, input_format), events_of(result, input_format), strict=True)
    for before, after in pairs:
        assert (after.start, after.end, after.style) == (before.start, before.end, before.style)
        assert words_of(after) == words_of(before)
        assert after.text.count(r"\N-") == before.text.count(r"\N-")


@pytest.mark.parametrize("seed", range(20))
def test_translations_of_any_length_fill_every_cue_within_two_lines(seed):
    rng = random.Random(seed)
    text = subtitle_file(rng, "srt", random_cues(rng))
    result = translated(text, "srt", lambda _: "WORT " * rng.randint(1, 30), line_width=30)
    for before, after in zip(events_of(text, "srt"), events_of(result, "srt"), strict=True):
        shown = TAG.sub("", after.text)
        if re.search(r"\w", TAG.sub("", before.text)):
            assert "WORT" in shown or "..." in shown
        assert not re.search("[a-z]", shown)
        lines = shown.split(r"\N")
        assert len(lines) <= 2
        is_overfull = len(textwrap.wrap(" ".join(lines), 30 - len("♪ "))) > 2
        assert r"\N-" in shown or is_overfull or max(map(len, lines)) <= 30


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("input_format", ["text", "lines", "srt"])
def test_noise_keeps_its_letters_or_is_refused(input_format, seed):
    rng = random.Random(seed)
    pieces = ["".join(rng.choices(NOISE, k=rng.randint(1, 30))) for _ in range(8)]
    text = srt(*pieces) if input_format == "srt" else "\n".join(pieces)
    with contextlib.suppress(UserError):
        result = translated(text, input_format, unchanged)
        assert re.findall("[aB你ก]", result) == re.findall("[aB你ก]", text)
