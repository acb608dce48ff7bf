import pytest

from docmt_tf.errors import UserError
from docmt_tf.files.markup.placer import Placer
from tests.files.formats.helpers import backwards, link_backwards
from tests.files.layout_helpers import layout_of, sentences_of, srt, translated, unchanged

VTT = """\
WEBVTT - a title
Kind: captions

STYLE
::cue(.loud) {{ color: red }}

NOTE This remark
stays in English.

intro
00:01.000 --> 00:04.000 line:0 align:start
<v Ann>{}

00:04.000 --> 00:05.000

NOTE between cues

7
01:00:04.000 --> 01:00:07.000
\x20
<c.loud>{}</c>
"""

ASS = """\
[Script Info]
; A remark in the header
Title: Kept

[V4+ Styles]
Format: Name, Fontname, Fontsize
Style: Default,Arial,20.50

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Not for viewers
Dialogue: 0,0:00:01.00,0:00:04.00,Default,Ann,0,0,0,,{{\\an8\\i1}}{}
Dialogue: 1,0:00:02.00,0:00:03.00,Sign,,0,0,0,,{{\\pos(10,20)}}{}
Dialogue: 0,0:00:02.00,0:00:03.00,Sign,,0,0,0,,{{\\p1}}m 0 0 l 9 0 9 9{{\\p0}}
Dialogue: 0,0:00:04.00,0:00:07.00,Default,Ann,0,0,0,,{{check this line}}{}

[Aegisub Extradata]
Data: 1,kept
"""


def test_a_sentence_over_cues_is_translated_whole_and_shared_back():
    text = srt("When the rain stopped,", "we walked\nto the harbour. It was", "empty.", "Good.")
    targets = {
        "When the rain stopped, we walked to the harbour.": "Als es aufklarte, gingen wir zum Kai.",
        "It was empty.": "Er war leer.",
        "Good.": "Gut.",
    }
    assert sentences_of(text, "srt") == list(targets)
    expected = srt("Als es aufklarte,", "gingen wir zum Kai. Er war", "leer.", "Gut.")
    assert translated(text, "srt", targets.get) == expected


def test_a_short_translation_leaves_no_cue_empty():
    text = srt("That is", "of course", "correct.")
    assert translated(text, "srt", lambda _: "Ja.") == srt("...", "Ja.", "...")


def test_chinese_is_shared_and_wrapped_between_characters():
    text = srt("When the rain stopped,", "we walked to the harbour.")
    result = translated(text, "srt", lambda _: "雨停了，我们走到了港口那边。", line_width=12)
    assert result == srt("雨停了，", "我们走到了\n港口那边。")


def test_two_speakers_keep_their_dashes_and_lines():
    text = srt("<i>- Are you coming</i>\n-Only if you", "wait.")
    assert sentences_of(text, "srt") == ["Are you coming", "Only if you wait."]
    targets = {"Are you coming": "Kommst du mit uns", "Only if you wait.": "Nur wenn du wartest."}
    expected = srt("<i>- Kommst du mit uns</i>\n-Nur wenn du", "wartest.")
    assert translated(text, "srt", targets.get, line_width=12) == expected


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (["(door slams)", "who is it?"], ["(door slams)", "who is it?"]),
        (["[sighs]\nNot again."], ["[sighs]", "Not again."]),
        (["♪ Row the boat ♪", "♪ down the stream ♪"], ["Row the boat", "down the stream"]),
        (["I was going...", "...to call you."], ["I was going to call you."]),
        (["We need plan B.", "Now go."], ["We need plan B.", "Now go."]),
        (["Ask Mr.", "Smith."], ["Ask Mr. Smith."]),
        (["It was in", "1984."], ["It was in 1984."]),
        (["- Hi. - Hello."], ["Hi.", "Hello."]),
        (["Type {", "and then }."], ["Type {", "and then }."]),
        (["Yes.\u00a0Go\u00a0on."], ["Yes.", "Go on."]),
        (["But I", "ANN: Stop."], ["But I", "ANN: Stop."]),
        (["♪ ♪", "- ...\n- Yes."], ["Yes."]),
        (["<i>We went</i>\n<i>home</i>", "<i>at last.</i>"], ["We went home at last."]),
        (["<i>Titanic</i> sank."], ["<i>Titanic</i> sank."]),
        (["We <00:00:01.000>went", "home."], ["We <00:00:01.000>went", "home."]),
    ],
)
def test_what_the_model_sees(cues, sentences):
    assert sentences_of(srt(*cues), "srt") == sentences


def test_framing_tags_stay_with_their_cue():
    frames = ['{{\\an8}}<font color="#ff0000" face="Comic Sans">{}...</font>', "<b>...{}</b>"]
    text = srt(frames[0].format("I was going"), frames[1].format("to call."))
    expected = srt(frames[0].format("Ich wollte dich"), frames[1].format("anrufen."))
    assert translated(text, "srt", lambda _: "Ich wollte dich anrufen.") == expected


def test_a_style_that_lands_on_two_cues_is_closed_in_each():
    text = srt("I read <i>The Old Man</i>", "again and again.")
    result = translated(text, "srt", lambda _: "Ich las oft <i>Der alte Mann am Meer</i>.")
    assert result == srt("Ich las oft <i>Der</i>", "<i>alte Mann am Meer</i>.")


def test_the_model_sees_no_tags_and_they_follow_their_words():
    text = srt("We <i>never</i> lie", "{\\b1}to{\\b0} you.")
    layout = layout_of(text, "srt").without_tags()
    assert layout.documents == [["We never lie to you."]]
    result = layout.render([[backwards("We never lie to you.")]], Placer(link_backwards))
    assert result == srt("uoy {\\b1}ot{\\b0} eil", "<i>reven</i> eW.")


def test_lines_are_wrapped_evenly():
    result = translated(srt("one two three four five six seven."), "srt", unchanged, line_width=30)
    assert result == srt("one two three four\nfive six seven.")


def test_captions_without_punctuation_are_cut_at_pauses():
    text = srt("so today we", "look at boats", "they float", "on water", pauses={2: 700})
    assert sentences_of(text, "srt") == ["so today we look at boats", "they float on water"]


def test_breathless_captions_are_cut_at_their_longest_pause():
    cue = "and then we went on and on"
    sentences = sentences_of(srt(*[cue] * 100, pauses={3: 100}), "srt")
    assert sentences[0] == " ".join([cue] * 3)
    assert max(map(len, sentences)) <= 160


def test_a_long_silence_ends_a_sentence():
    text = srt("Chapter One", "It was cold.", pauses={1: 2000})
    assert sentences_of(text, "srt") == ["Chapter One", "It was cold."]


def test_cues_that_became_too_fast_are_counted(caplog):
    layout = layout_of(srt("Short.", "Word " * 20 + "end.", "Fine."), "srt")
    layout.render(layout.documents, Placer())
    assert not caplog.text
    layout.render([["Lang " * 20, layout.documents[0][1], "Gut so."]], Placer())
    assert "sample: 1 of 3 cues now read too fast" in caplog.text


def test_srt_keeps_odd_numbers_times_and_empty_cues():
    text = (
        "7\n0:00:01.5 --> 0:00:03.5  X1:10 X2:20\n{}\n8\n00:00:04,000 --> 00:00:05,000\n\n\n"
        "00:00:09,000-->00:00:11,000\n{}\n\n3\n00:00:06,000 --> 00:00:08,000\n42\n"
    )
    result = translated(text.format("One.", "Two.\n\nThree."), "srt", str.upper)
    assert result == text.format("ONE.", "TWO. THREE.")


def test_vtt_changes_only_in_its_text():
    text = VTT.format("Fish &amp; chips", "1 &lt; 2")
    targets = {"Fish & chips": "Fisch & Fritten", "1 < 2": "1 < 2 --> ja"}
    expected = VTT.format("Fisch &amp; Fritten", "1 &lt; 2 --&gt; ja")
    assert translated(text, "vtt", targets.get) == expected


def test_an_escaped_tag_in_vtt_stays_text():
    text = VTT.format("Type &lt;b&gt; here.", "Done.")
    assert translated(text, "vtt", unchanged) == text


def test_ass_changes_only_in_its_text_and_a_sign_does_not_interrupt():
    text = ASS.format(r"Well, we\Nwent", "Bakery", r"home at\h6.")
    targets = {
        "Well, we went home at 6.": "Nun, wir gingen um\u00a06 heim.",
        "Bakery": "Bäcker",
    }
    assert sentences_of(text, "ass") == list(targets)
    expected = ASS.format(r"Nun, wir\Ngingen", "Bäcker", r"um\h6 heim.")
    assert translated(text, "ass", targets.get, line_width=12) == expected


@pytest.mark.parametrize(
    ("input_format", "text", "line"),
    [
        ("srt", "Just some prose.\n", 1),
        ("srt", srt("a", "b").replace("03,000 -->", "03,000 ->"), 6),
        ("srt", srt("a", "b").replace("00:00:06,000", "00:00:0x,000"), 6),
        ("srt", srt("a", "b", "c").replace("00:00:03,000 --> 00:00:06,000\n", ""), 5),
        ("srt", srt("a") + "\n2\n00:00:0", 5),
        ("vtt", srt("a"), 1),
        ("vtt", VTT.format("a\n\nlost", "b"), 14),
        ("vtt", VTT.format("a", "b").replace("00:01.000 -->", "00:01.000 ->"), 10),
        ("ass", srt("a"), 1),
        ("ass", ASS.format("a", "b", "c").replace("0:00:07.00", "soon"), 15),
        ("ass", ASS.format("a", "b", "c").replace("Dialogue: 1", "Dialog: 1"), 13),
        ("ass", ASS.format("a", "b", "c").replace("Ann,0,0,0,,", ""), 12),
        ("ass", ASS.format("a", "b", "c").replace("[Events]", ""), 12),
    ],
)
def test_a_malformed_file_is_refused_by_name_and_line(input_format, text, line):
    with pytest.raises(UserError, match=f"sample, line {line}:"):
        layout_of(text, input_format)


def test_subtitles_without_an_extension_are_known_by_their_start():
    assert layout_of(srt("We went", "home."), "auto").documents == [["We went home."]]
    with pytest.raises(UserError, match="--input_format=srt"):
        layout_of("My film\n\n" + srt("Hello."), "auto")
