import textwrap
import time

import pytest

from tests.files.layout_helpers import sentences_of, translated, unchanged

STORY = [
    "The keeper climbed the stairs of the old lighthouse every evening at six.",
    "Dr. Okafor, who came from the mainland in May, thought that it was a waste of time.",
    "She said so.",
    "Nobody on the island agreed with her, least of all the keeper.",
]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Mr. Li paid $3.50, e.g. for tea.", "Was it good?", "Yes!"]),
        ("en", ["See https://example.org/a?b=c.Def now.", "<i>Yes.</i>", "<i>No.</i>"]),
        ("en", ['"Really?" she asked.', '"I left.', "It rained.", 'Go home."', "He went."]),
        ("en", ["It is hard, Ms. Lee said.", "We left."]),
        ("en", ["Ready? 🦊", "Go."]),
        ("de_DE", ["Am 3. Oktober kam z. B. Dr. Meier.", "Er ging."]),
        ("fr", ["« Tu viens ? »", "Il part."]),
        ("no-such-language", ["Mr. Li came.", "He left."]),
        (None, ["यह घर है।", "वह पेड़ है।"]),
        (None, ["كيف حالك؟", "أنا بخير."]),
    ],
)
def test_sentences(language, sentences):
    assert sentences_of(" ".join(sentences), "text", language=language) == sentences


def test_no_break_spaces_read_as_plain_ones():
    text = textwrap.fill(" ".join(STORY), 60).replace(" ", "\u00a0")
    assert sentences_of(text, "text") == STORY


def test_spaces_between_sentences_follow_the_target_script():
    pairs = {"我买了灯。": "I bought a lamp.", "它很旧！": "It is old!"}
    back = {target: source for source, target in pairs.items()}
    assert translated("我买了灯。它很旧！", "text", pairs.get) == "I bought a lamp. It is old!\n"
    assert translated("I bought a lamp. It is old!", "text", back.get) == "我买了灯。它很旧！\n"


def test_only_the_text_of_markdown_is_translated():
    template = textwrap.dedent("""\
        ---
        title: kept
        ---
        # {} ##

        {}
        ~~~~~~

            {}

        - [x] {}
          a) {}
        12. {}
        > > {}

        ```python
        print("kept")
        ```

        | {} | {} |
        |---|---|
        {}\t{}

        * * *
        [kept]: https://example.org/kept
        """)
    texts = [f"Text number {number}" for number in range(template.count("{}"))]
    assert sentences_of(template.format(*texts), "text") == texts
    expected = template.format(*map(str.upper, texts))
    assert translated(template.format(*texts), "text", str.upper) == expected


def test_an_unclosed_fence_hides_nothing():
    assert sentences_of("```\nStill text.\n", "text") == ["Still text."]


@pytest.mark.parametrize("width", [30, 45, 60, 72, 100])
@pytest.mark.parametrize(("first", "later"), [("", ""), ("    ", ""), ("- ", "  "), ("> ", "> ")])
def test_hard_wrapped_lines_are_joined_and_wrapped_again(width, first, later):
    text = textwrap.fill(" ".join(STORY), width, initial_indent=first, subsequent_indent=later)
    assert sentences_of(text, "text") == STORY
    lines = translated(text, "text", lambda sentence: f"{sentence} {sentence}").splitlines()
    assert len(lines) > len(text.splitlines())
    assert max(map(len, lines)) <= width
    assert lines[0].startswith(f"{first}The keeper")
    assert all(line.startswith(later) for line in lines[1:])


@pytest.mark.parametrize(
    "lines",
    [
        STORY,
        ["The Lighthouse", *STORY],
        ["apples", "brown bread", "two pints of milk"],
        ["Things to buy:", "apples", "pears", "That is all."],
        ["Ada Lovelace", "12 High Street", "London"],
        ["Call the dentist about the appointment", "Take the car to the garage on Friday"],
        ["so we went down to the harbour that night", "and nobody was there to meet the boat"],
        [
            "The tide comes in across the silver sand",
            "And takes the footprints that we left behind",
            "The gulls go wheeling over sea and land",
            "And leave the evening to the western wind.",
        ],
    ],
)
def test_one_sentence_or_item_a_line_keeps_its_lines(lines):
    text = "\n".join(lines) + "\n"
    assert sentences_of(text, "text") == lines
    assert translated(text, "text", lambda line: f"{line} +") == text.replace("\n", " +\n")


def test_a_wrapped_number_or_hyphen_stays_in_its_sentence():
    lines = [
        "Wir treffen uns wie in jedem Jahr wieder am",
        "3. Oktober vor dem Eingang zur alten U-",
    ]
    sentences = sentences_of("\n".join([*lines, "Bahn."]), "text", language="de")
    assert sentences == [" ".join(lines) + "Bahn."]


@pytest.mark.parametrize(
    "lines",
    [
        ["There used to be a church on every corner, said Mr.", "Adams."],
        ["The storm took the roof and most of the fence", "- and the boat, of course."],
    ],
)
def test_an_abbreviation_or_a_dash_at_a_wrap_ends_nothing(lines):
    assert sentences_of("\n".join(lines), "text") == [" ".join(lines)]


def test_a_list_may_follow_an_unfinished_line():
    text = "These are the things that we need to buy today\n- apples\n- pears.\n"
    assert translated(text, "text", str.upper) == text.upper()


def test_wrapped_chinese_is_joined_without_spaces():
    sentence = "守塔人每天傍晚六点都会爬上那座古老灯塔的楼梯然后点亮塔顶的大灯。"
    text = f"{sentence[:20]}\n{sentence[20:]}\n"
    assert sentences_of(text, "text", language="zh") == [sentence]
    assert translated(text, "text", unchanged, language="zh") == text


def test_wrapping_makes_no_list_item():
    text = "This is a sentence that was wrapped by\nhand at some width."
    target = "Das ist ein Satz mit einem Einschub da - so etwa - am Ende."
    assert "\n-" not in translated(text, "text", lambda _: target)


def test_a_line_of_5000_words_stays_one_line():
    text = "Short.\n" + " ".join(["Word"] * 5000) + "\nShort too.\n"
    assert translated(text, "text", str.upper) == text.upper()


@pytest.mark.parametrize("sentence", ['He said "go (now)." ', "你好。", "It is late.\n"])
def test_time_grows_in_proportion_to_length(sentence):
    def seconds(count):
        start = time.process_time()
        assert len(sentences_of(sentence * count, "text")) == count
        return time.process_time() - start

    assert seconds(10_000) < 25 * seconds(1000)


@pytest.mark.parametrize(
    "code",
    [
        "    for item in items:\n        print(item)\n\n        continue",
        "\t$ make install",
        "    pip install lamp\n    lamp start",
        "  body {\n    color: red;\n  }",
    ],
)
def test_indented_code_is_kept_and_an_indented_quotation_is_not(code):
    text = f"Run this:\n\n{code}\n\nShe wrote:\n\n    the door is open, my dear.\n"
    assert sentences_of(text, "text") == ["Run this:", "She wrote:", "the door is open, my dear."]
