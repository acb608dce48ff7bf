"""Text that looks like syntax stays text, and code and paths stay as they are."""

import html
import random

import pytest

from docmt_tf.errors import UserError
from docmt_tf.files.subtitles.srt_vtt import SRT, VTT
from tests.files.layout_helpers import sentences_of, srt, subtitles, translated, unchanged

LIKE_SYNTAX = [
    *["8:30 --> 12:00", "-->", "7", "00:00:01,000 --> 00:00:02,000", "0:01:02.5", "1:10.5 -->"],
    *["&", "<", ">", "a <b, or c> d", "{x --> y}", "open", "daily", "Monday"],
]


@pytest.mark.parametrize("input_format", ["srt", "vtt"])
@pytest.mark.parametrize(
    "cue", ["8:30 --> 12:00", "Open\n8:30 --> 12:00 daily.", "At 1:00 --> 2:00"]
)
def test_opening_hours_are_text(cue, input_format):
    text = subtitles(input_format, cue, "Good.")
    assert " ".join(sentences_of(text, input_format)) == cue.replace("\n", " ") + " Good."


@pytest.mark.parametrize("times", ["0:03 --> 0:06", "00:00:03 --> 00:00:06", "00:00:03,000 --> x"])
def test_damaged_times_are_still_reported(times):
    with pytest.raises(UserError, match="line 6: cannot read the times"):
        sentences_of(srt("a", "b").replace("00:00:03,000 --> 00:00:06,000", times), "srt")


@pytest.mark.parametrize(
    "cue",
    [
        "Type &#60;u&#x3E; here.",
        "Type &amp;gt; or &#38;lt; or &amp;amp;lt; or &amp;amp; here.",
        "Left --&gt; right {up --&gt; down}.",
        "Type &lt;font\nsize=2&gt; here.",
    ],
)
def test_escaped_text_in_vtt_shows_the_same_and_is_no_markup(cue):
    result = translated(subtitles("vtt", cue), "vtt", unchanged).split("\n", 3)[3]
    assert html.unescape(result).split() == html.unescape(cue).split()
    assert not {"<", ">"} & set(result)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize(("input_format", "reader"), [("srt", SRT), ("vtt", VTT)])
def test_our_own_output_reads_back_with_the_same_cues(input_format, reader, seed):
    rng = random.Random(seed)
    targets = [" ".join(rng.choices(LIKE_SYNTAX, k=rng.randint(1, 6))) for _ in range(8)]
    remaining = iter(targets)
    text = subtitles(input_format, *["Some words."] * 8)
    result = translated(
        text, input_format, lambda _: next(remaining), line_width=rng.randint(1, 30)
    )
    cues = reader.read_cues(result.splitlines(), "output")
    assert [cue.start_ms for cue in cues] == list(range(0, 24_000, 3000))
    assert [" ".join(cue.lines) for cue in cues] == targets


@pytest.mark.parametrize(("opening", "closing"), [("```sh", "`````"), ("~~~", "~~~~")])
def test_a_longer_fence_closes_code_and_a_shorter_does_not(opening, closing):
    text = f"Run:\n\n{opening}\nmake all\n{closing}\n\n````\n```\nmake it\n````\nDone.\n"
    assert sentences_of(text, "text") == ["Run:", "Done."]


@pytest.mark.parametrize("input_format", ["text", "srt"])
@pytest.mark.parametrize(
    "sentences",
    [
        ["Type `a  b. C | d` here.", "Or ``x  `y` z``."],
        ["We won`t go.", "They didn`t ask."],
        ["Stop if n <max now.", "Go if m> 2."],
        ["من می\u200cروم."],
        [r"Run D:\My Tools\J. Doe\go.exe now.", "Then ./b.sh or log.v3.txt.", "Go."],
    ],
)
def test_code_paths_and_joiners_come_through(sentences, input_format):
    line = " ".join(sentences)
    text = srt(line) if input_format == "srt" else f"{line}\n"
    assert sentences_of(text, input_format) == sentences
    assert translated(text, input_format, unchanged, line_width=99) == text


def test_no_line_breaks_inside_code():
    result = translated(srt("Type `git add --all now` ok."), "srt", unchanged, line_width=12)
    assert "`git add --all now`" in result


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Clerk: thank you for waiting while I looked up the parcel that you",
            "Clerk: it left our depot on Monday and should be with you by now",
            "Guest 2: it is not here.",
        ],
        [
            "[10:02] Ann Lee: We should move the meeting to the other room because",
            "[10:03] Bo (host): Yes I was about to say the same thing to all of you.",
        ],
        ["ann: Did you see the boat that came in last night", "bo: no I was asleep."],
        ["**Ann:** Did you see the boat that came in last night", "**Bo:** no I was asleep."],
    ],
)
def test_turns_of_a_chat_are_never_joined(lines):
    assert sentences_of("\n".join(lines), "text") == lines


def test_a_wrapped_turn_or_a_colon_in_prose_is_still_joined():
    first = ["Ann: We should move the meeting to the other room", "because it is cold."]
    assert sentences_of("\n".join([*first, "Bo: Yes."]), "text") == [" ".join(first), "Bo: Yes."]
    prose = [
        "After a long and stormy week the news finally",
        "came: the boat was safe, and so the old captain",
        "said: go.",
    ]
    assert len(sentences_of("\n".join(prose), "text")) == 1


def test_a_quotation_keeps_the_words_that_say_whose_it_is():
    sentences = ["“Hold on!” Tom shouted, and ran.", "“Why?”", "She said it twice."]
    sentences += ["“Where to?”", "Tom replied, “Home.”", "He hit the Stop! button."]
    assert sentences_of(" ".join(sentences), "text") == sentences
