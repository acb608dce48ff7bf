"""Which words of a translation each cue shows."""

import random

import pytest

from tests.files.layout_helpers import cue_rows, sentences_of, srt, subtitles, translated, unchanged


def growing(words, above=()):
    return ["\n".join([*above, " ".join(words[:end])]) for end in range(1, len(words) + 1)]


def test_a_cue_that_is_left_without_a_word_shows_dots_within_its_frame():
    text = srt("- I certainly...", "<i>...am...</i>", "...going to.")
    assert translated(text, "srt", lambda _: "Ich werde.") == srt(
        "- Ich...", "<i>...</i>", "...werde."
    )


@pytest.mark.parametrize("count", range(1, 8))
def test_every_word_is_shown_once_and_no_cue_is_empty(count):
    words = [f"w{number}" for number in range(count)]
    text = srt("We", "would rather", "not", "go there", "today.")
    rows = cue_rows(translated(text, "srt", lambda _: " ".join(words)))
    assert len(rows) == 5
    assert all(row for (row,) in rows)
    assert [word for (row,) in rows for word in row.split() if word != "..."] == words


@pytest.mark.parametrize("input_format", ["srt", "vtt"])
def test_a_growing_caption_is_translated_once_and_grows_again(input_format):
    text = subtitles(input_format, *growing(["We", "sail", "at", "dawn."]), "Good.")
    targets = {"We sail at dawn.": "Wir segeln bei Tagesanbruch.", "Good.": "Gut."}
    assert sentences_of(text, input_format) == list(targets)
    assert translated(text, input_format, targets.get) == subtitles(
        input_format, "Wir", "Wir segeln", "Wir segeln", "Wir segeln bei Tagesanbruch.", "Gut."
    )


def test_each_stage_closes_its_tags():
    text = srt("<i>We</i>", "<i>We sail</i>", "<i>We sail now.</i>")
    assert translated(text, "srt", lambda _: "Wir segeln jetzt.") == srt(
        "<i>Wir</i>", "<i>Wir segeln</i>", "<i>Wir segeln jetzt.</i>"
    )


@pytest.mark.parametrize(
    "cues",
    [("No.", "No. Never.", "No. Never. Go."), ("Go", "Gold is heavy."), ("Ann,", "Ann, wait.")],
)
def test_cues_that_begin_alike_by_chance_keep_their_words(cues):
    assert " ".join(sentences_of(srt(*cues), "srt")) == " ".join(cues)


def test_a_silence_ends_the_growth():
    text = srt("Wait", "Wait for me.", pauses={1: 5000})
    assert sentences_of(text, "srt") == ["Wait", "Wait for me."]


@pytest.mark.parametrize("seed", range(10))
def test_rows_that_grow_and_roll_are_read_once_and_never_shrink(seed):
    generator = random.Random(seed)
    rows = [[f"w{row}x{at}" for at in range(generator.randint(2, 5))] for row in range(6)]
    cues = [
        cue
        for above, row in zip([[], *rows], rows, strict=False)
        for cue in growing(row, [" ".join(above)] if above else [])
    ]
    text = srt(*cues)
    assert " ".join(sentences_of(text, "srt")).split() == [word for row in rows for word in row]
    shown = [" ".join(lines) for lines in cue_rows(translated(text, "srt", unchanged))]
    assert shown == [cue.replace("\n", " ") for cue in cues]


def test_a_second_speaker_in_one_line_gets_the_second_line():
    text = srt("But... - Trust me.")
    targets = {"But...": "Aber...", "Trust me.": "Vertrauen Sie mir doch bitte einmal."}
    result = translated(text, "srt", lambda x: targets.get(x, " - ".join(targets.values())))
    assert result == srt("Aber...\n- Vertrauen Sie mir doch bitte einmal.")


@pytest.mark.parametrize("label", ["WOMAN AT THE FAR END OF THE HALL:", "ANN (on the phone):"])
def test_a_long_label_starts_a_turn(label):
    text = srt(f"we were about to\n{label} go on")
    assert sentences_of(text, "srt") == ["we were about to", f"{label} go on"]
