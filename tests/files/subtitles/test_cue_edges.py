"""Which cues share a sentence, and how much a cue may show."""

import pytest

from tests.files.layout_helpers import cue_rows, sentences_of, srt, subtitles, translated

HALVES = ["the ferry leaves", "at six tonight."]


def ass(*events):
    """Each event is its style, name, margins, effect and text."""
    lines = [
        f"Dialogue: 0,0:00:{3 * index:02}.00,0:00:{3 * index + 3:02}.00,{event}\n"
        for index, event in enumerate(events)
    ]
    return "".join(["[Events]\n", *lines])


@pytest.mark.parametrize(
    ("here", "elsewhere"),
    [
        (r"Main,,0,0,0,,{\pos(5,5)}", r"Main,,0,0,0,,{\pos(90,300)}"),
        (r"Main,,0,0,0,,{\move(1,2,3,4)}", "Main,,0,0,0,,"),
        (r"Main,,0,0,0,,{\fs9\an7}", r"Main,,0,0,0,,{\an3}"),
        ("Main,,0,0,200,,", "Main,,0000,0000,0000,,"),
        ("Sign,,0,0,0,,", "Main,,0,0,0,,"),
    ],
)
def test_ass_lines_share_a_sentence_only_at_one_place(here, elsewhere):
    assert sentences_of(ass(here + HALVES[0], elsewhere + HALVES[1]), "ass") == HALVES
    assert sentences_of(ass(here + HALVES[0], here + HALVES[1]), "ass") == [" ".join(HALVES)]


@pytest.mark.parametrize(
    ("input_format", "here", "same", "elsewhere"),
    [
        ("vtt", "line:0 position:20%", "position:20% line:0 size:50%", "line:0 position:80%"),
        ("vtt", "region:top", "region:top", "region:side"),
        ("vtt", "", "align:center", "line:10%"),
        ("srt", "X1:100 X2:500 Y1:400 Y2:450", "X1:200 X2:404 Y1:425 Y2:451", "X1:9 X2:99 Y2:60"),
    ],
)
def test_settings_part_cues_only_if_the_place_differs(input_format, here, same, elsewhere):
    apart = subtitles(input_format, *HALVES, settings=[here, elsewhere])
    together = subtitles(input_format, *HALVES, settings=[here, same])
    assert sentences_of(apart, input_format) == HALVES
    assert sentences_of(together, input_format) == [" ".join(HALVES)]


@pytest.mark.parametrize("fields", ["Signs,,0,0,0,,", "EpTitle,,0,0,0,,", "Main,sign,0,0,0,,"])
def test_signs_of_one_style_stay_apart(fields):
    signs = ["Fresh fish", "Tuesdays only"]
    assert sentences_of(ass(*(fields + sign for sign in signs)), "ass") == signs


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        ([r"{\an8}tickets here", "mind the step."], ["tickets here", "mind the step."]),
        ([r"{\an8}Mind", r"{\an8}the step."], ["Mind the step."]),
        ([r"{\an8}Town Hall", r"{\an8}Ann waits."], ["Town Hall", "Ann waits."]),
        (["We took", r"{\an8}the last", "boat home."], ["We took", "the last", "boat home."]),
        (["We took", "PIER 4", "the boat."], ["We took the boat.", "PIER 4"]),
        (["Look.", "NO ENTRY", "WET PAINT", "Oh."], ["Look.", "NO ENTRY", "WET PAINT", "Oh."]),
        (["NO ENTRY\nAnn is late."], ["NO ENTRY", "Ann is late."]),
        (["Hm.", "GET OFF MY", "BOAT!", "No."], ["Hm.", "GET OFF MY BOAT!", "No."]),
        (["She works for the", "BBC."], ["She works for the BBC."]),
        (["WE TOOK", "A BOAT IN", "1990", "AND LEFT."], ["WE TOOK A BOAT IN 1990 AND LEFT."]),
        (["Mind the ropes", "Nobody swims here."], ["Mind the ropes", "Nobody swims here."]),
        (["I like boats", "Boats float."], ["I like boats", "Boats float."]),
        (["We sailed past", "Dover at noon."], ["We sailed past Dover at noon."]),
        (["We saw", "The Old Man again."], ["We saw The Old Man again."]),
        (["Ann: ready\nBo: nearly", "Cy: go"], ["Ann: ready", "Bo: nearly", "Cy: go"]),
        (["When it rained", "I went in."], ["When it rained I went in."]),
        (["But you said --", "Enough, Tom."], ["But you said --", "Enough, Tom."]),
        (["It was old -", "and it leaked."], ["It was old - and it leaked."]),
        (["[coughs] (bell) Come in."], ["[coughs]", "(bell)", "Come in."]),
        (["Hush! (dog barks)", "Ann?"], ["Hush!", "(dog barks)", "Ann?"]),
        (["It fell [loud splash]"], ["It fell", "[loud splash]"]),
        (["ANN (softly): Go (if you can)."], ["ANN (softly): Go (if you can)."]),
        (
            ["That is OK.", "Sit. I said no. Tom, sit."],
            ["That is OK.", "Sit.", "I said no.", "Tom, sit."],
        ),
        (["Take bus No. 5 home."], ["Take bus No. 5 home."]),
        (["Tom...", "...where is it?"], ["Tom, where is it?"]),
        (["I knew that...", "...you would come."], ["I knew that you would come."]),
        (["Hand me the... ...rope."], ["Hand me the rope."]),
    ],
)
def test_what_the_model_sees(cues, sentences):
    assert sentences_of(srt(*cues), "srt") == sentences


def test_a_german_noun_starts_no_sentence():
    text = srt("Wir leben gern und lieben das", "Leben hier.")
    assert len(sentences_of(text, "srt", language="de")) == 1


def test_hidden_dots_come_back_in_place_of_their_comma():
    text = srt("Tom...", "...where is the... ...rope?")
    result = translated(text, "srt", lambda _: "Tom, wo ist das Seil?")
    assert result == srt("Tom...", "...wo ist das... ...Seil?")


@pytest.mark.parametrize(
    ("cue", "count"),
    [
        ("Go.", 2),
        ("[sighs]\nGo.", 2),
        ("- Go.\n- No.", 2),
        ("- Go on\nhome.\n- No.", 3),
        ("♪ Sail on ♪\nGo.", 2),
        ("Go\non\nhome.", 3),
    ],
)
def test_a_long_translation_widens_the_lines_and_says_so(cue, count, caplog):
    (rows,) = cue_rows(translated(srt(cue), "srt", lambda _: "Wort " * 30))
    assert len(rows) == count
    assert "1 of 1 cues have lines wider than 42 columns" in caplog.text


def test_a_sound_keeps_its_line_unless_the_speech_needs_it():
    text = srt("[sighs]\nGo home now.")
    assert translated(text, "srt", str.upper) == text.upper()
    assert translated(text, "srt", str.upper, line_width=10) == srt("[SIGHS] GO\nHOME NOW.")


def test_fast_cues_are_named_even_if_the_source_was_fast(caplog):
    translated(srt(*["Word " * 14 + "end."] * 10), "srt", lambda sentence: f"So {sentence}")
    assert "10 of 10 cues now read too fast" in caplog.text
    assert "line 3 (0:00:00), line 7 (0:00:03)" in caplog.text
    assert "and 2 more" in caplog.text
