import random
import string

import pytest
import tensorflow as tf

from docmt_tf.text.protection import normalize_outside_code, protect, restore

KNOWN = frozenset(string.ascii_letters + string.digits + ".,!?'-:()%/@ä")
SPANS = [
    "{name}",
    "%s",
    "%(count)d",
    "https://example.org/a?b=ñ",
    "🦊",
    "👩‍👩‍👧",
    "Łódź",
    "<b>",
    "</b>",
    "XQ7",
    "{\\an8}",
    "&amp;",
    "a@example.org",
    "日本語",
]


def strings(tensor):
    return [text.decode() for text in tensor.numpy()]


def through(line, model=lambda text: text):
    protected = protect(normalize_outside_code(tf.constant([line])), KNOWN)
    return strings(restore(tf.constant([model(*strings(protected.text))]), protected))[0]


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("Ready 🦊 Let us go to Łódź.", "Ready XQ1 Let us go to XQ2."),
        ("Hello {name}", "Hello XQ1"),
        ("<i>now</i>", "now"),
        ("Do it <i>now</i>, please", "Do it XQ1 now XQ2, please"),
        ("See www.example.org/x.", "See XQ1."),
        ("50% sure, 3 %d", "50% sure, 3 XQ1"),
        ("Bär", "Bär"),
        (r"Open D:\My Work\2024, then stop.", "Open XQ1, then stop."),
        ("Edit ~/.config/app and notes.txt.", "Edit XQ1 and XQ2."),
        ("Tea and/or milk, under CC-BY-4.0.", "Tea and/or milk, under XQ1."),
        ("Pass '--force', or --all now.", "Pass 'XQ1', or XQ2 now."),
        ("Type `a  = b` now.", "Type XQ1 now."),
        ("Say نمی\u200cدانم now.", "Say XQ1 now."),
        ("If a <3 then go, if b> 2 wait.", "If a XQ1 3 then go, if b XQ2 2 wait."),
        ("{n, plural, one {# egg} other {# eggs}} left", "XQ1 egg XQ2 eggs XQ3 left"),
    ],
)
def test_the_model_sees_stand_ins_and_the_user_gets_the_spans_back(line, seen):
    assert strings(protect(tf.constant([line]), KNOWN).text) == [seen]
    assert through(line) == line


def test_spans_follow_their_stand_ins():
    assert through("{a} likes {b}", lambda _: "XQ2 gefällt XQ1") == "{b} gefällt {a}"


def test_dropped_repeated_and_invented_stand_ins_lose_nothing_and_add_nothing():
    line = "Click <b>here</b> for {name} now"
    assert through(line, lambda _: "Hier XQ2 XQ2 XQ9 jetzt") == "Hier <b></b> jetzt {name}"


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("don’t", "don't"),
        ("'--yes, that is it'", "'-- yes, that is it'"),
        ("It isn`t here and won`t be.", "It isn't here and won't be."),
        ("Yes、it is – really。", "Yes, it is - really."),
    ],
)
def test_a_mark_that_the_vocabulary_lacks_gets_its_plain_form(line, seen):
    assert strings(protect(tf.constant([line]), KNOWN).text) == [seen]


def test_tags_open_before_they_close_whatever_the_model_writes():
    assert through("A <b>blue</b> cup", lambda _: "Eine XQ2 blaue XQ1 Tasse") == (
        "Eine <b>blaue</b> Tasse"
    )


def test_random_lines_keep_every_span_whatever_the_model_does():
    generator = random.Random(0)
    words = [
        generator.choices([*SPANS, *["word"] * 20], k=generator.randint(0, 9)) for _ in range(300)
    ]
    lines = [" ".join(line) for line in words]
    protected = protect(tf.constant(lines), KNOWN)
    assert strings(restore(protected.text, protected)) == lines
    garbled = [
        " ".join(generator.choices([*text.split(), "XQ1", "wort"], k=6))
        for text in strings(protected.text)
    ]
    for line, restored in zip(
        words, strings(restore(tf.constant(garbled), protected)), strict=True
    ):
        assert [restored.count(span) for span in SPANS] == [line.count(span) for span in SPANS]
