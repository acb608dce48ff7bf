import json
import re

import pytest

from docmt_tf.errors import UserError
from tests.files.formats.helpers import layout_of, sentences_of, translated

HOSTILE = 'a <b> & *x* [y](z) `q` "w" | \\ _u_ </p> ]]> %s'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("We **never** lie.", "eil **reven** eW."),
        ("Read [the _new_ guide](a_b.md 'T') now.", "won [ediug _wen_ eht](a_b.md 'T') daeR."),
        (
            "See [docs] and [faq][].\n\n[docs]: /d\n[faq]: /f",
            "[qaf][faq] dna [scod][docs] eeS.\n\n[docs]: /d\n[faq]: /f",
        ),
        ("Run `a  b` or <http://a.b> now", "won <http://a.b> ro `a  b` nuR"),
        ("> One two\n> six ten.", "> net xis\n> owt enO."),
        ("- [x] One two\n  - Six ten", "- [x] owt enO\n  - net xiS"),
        ("Big dogs[^1] bark.\n\n[^1]: Not all", "krab sgod[^1] giB.\n\n[^1]: lla toN"),
        (
            "| One two | `a\\|b` |\n|--|--|\n| Six | 1 |",
            "| owt enO | `a\\|b` |\n|--|--|\n| xiS | 1 |",
        ),
        ("Press <kbd>Esc</kbd> or <b>go</b> on", "no <b>og</b> ro <kbd>Esc</kbd> sserP"),
        ("<div>\n<p>One two</p>\n</div>", "<div>\n<p>owt enO</p>\n</div>"),
        ("![A cat](c.png)", "![tac A](c.png)"),
        ("# One two {#id}\r\n\r\nSix ten\r\n", "# owt enO {#id}\r\n\r\nnet xiS\r\n"),
        ("*One. Two* six.", "*enO. xis owT*."),
        ("\\*One two", "\\*owt enO"),
    ],
)
def test_markdown_tags_follow_their_words(source, expected):
    assert translated(source, "markdown") == expected


@pytest.mark.parametrize(
    "text",
    [
        "---\nlayout: A lamp\n---\n",
        "[![Build status](https://a.b/c.svg)](https://a.b)",
        "````\nold\n```\nlamp\n`````\n\n    old lamp\n",
        '[a]: https://a.b "A lamp"',
        "<!-- a lamp -->\n\n<pre>\na lamp\n</pre>",
        '<div translate="no">\n\nA lamp\n\n</div>',
        "https://a.b/c_d_e :smile: {{ page.title }}",
    ],
)
def test_what_is_no_prose_in_markdown_is_never_sent(text):
    assert sentences_of(text, "markdown") == []


def test_a_table_or_a_note_does_not_part_the_text_around_it():
    markdown = "One.[^n]\n\n[^n]: Note.\n\n| Cell |\n|-|\n| Row |\n\nTwo."
    assert layout_of(markdown, "markdown").documents == [
        ["One.", "Two."],
        ["Note."],
        ["Cell", "Row"],
    ]
    page = "<p>One.<aside>Note.</aside><table><tr><td>Cell<td>Row</table><p>Two."
    assert layout_of(page, "html").documents == [["One.", "Two."], ["Note."], ["Cell", "Row"]]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<P>We <B>never</B>\n lie.</P>", "<P>eil <B>reven</B> eW.</P>"),
        ("<p>A <img src=x alt='Red cat'> sat", '<p>tas <img src=x alt="tac deR"> A'),
        ("<a href=x title=Home>Go on</a> now", 'won <a href=x title="emoH">no oG</a>'),
        ("<p>Use <code>a b</code> here", "<p>ereh <code>a b</code> esU"),
        ("<p>Ask <i translate=no>Big Co</i> now", "<p>won <i translate=no>Big Co</i> ksA"),
        ("<p translate=no>One<p>Two", "<p translate=no>One<p>owT"),
        (
            "<div translate=no><p translate=yes>One</p>Two</div>",
            "<div translate=no><p translate=yes>enO</p>Two</div>",
        ),
        ("<p>Big dogs<sup>1</sup> bark", "<p>krab sgod<sup>1</sup> giB"),
        ("<p>One two<br>Six ten", "<p>owt enO<br>net xiS"),
        (
            "<html><title>A b</title><script>a<b</script>",
            '<html lang="de"><title>b A</title><script>a<b</script>',
        ),
        (
            "<html lang=en><meta charset=latin1>Tom &amp; Ann",
            '<html lang="de"><meta charset=utf-8>nnA &amp; moT',
        ),
        ("<b>One <i>two</b> six</i>", "xis <b><i>owt enO</b></i>"),
    ],
)
def test_html_tags_follow_their_words(source, expected):
    assert translated(source, "html") == expected


def test_a_row_of_links_is_no_sentence():
    assert sentences_of("<a>Home</a> | <a>About us</a>", "html") == ["Home", "About us"]
    assert translated("[Go on!](a) [About us](b)", "markdown") == "[no oG!](a) [su tuobA](b)"


def test_a_word_that_stays_keeps_the_tags_inside_it_and_so_does_an_initial():
    assert (
        translated("<p>Pure H<sub>2</sub>O", "html", lambda _: "H2O, rein")
        == "<p>H<sub>2</sub>O, rein"
    )
    assert translated("<p><b>T</b>he end", "html", lambda _: "Das Ende") == "<p><b>D</b>as Ende"


def test_a_link_that_repeats_a_heading_gets_its_translation():
    numbers = iter(range(9))
    page = translated(
        "<li><a href=#a>Intro</a><h2>Intro</h2>", "html", lambda _: f"T{next(numbers)}"
    )
    assert page == "<li><a href=#a>T1</a><h2>T1</h2>"


def test_json_keeps_all_but_its_strings():
    text = '{"A b": ["One two", 1.50, null, {"b": "Six\\n%s ten"}],\r\n "i": "a3f9", "u": "x.y/z"}'
    assert layout_of(text, "json").documents == [["One two"], ["Six", "{1} ten"]]
    assert translated(text, "json") == text.replace("One two", "owt enO").replace(
        "Six\\n%s ten", "xiS\\nnet %s"
    )
    quoted = 'a "w" \\ & </ ]]>'
    assert json.loads(translated('["One"]', "json", lambda _: quoted)) == [quoted]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "{n, plural, one {<b>A</b> cat} other {# cats}}",
            "{n, plural, one {<b>A</b> CAT} other {# CATS}}",
        ),
        (
            "See {g, select, male {him} other {{name}}} now",
            "{g, select, male {SEE HIM NOW} other {SEE {name} NOW}}",
        ),
        ("Hi $user$, %#@files@ @:a.b \ud83d x", "HI $user$, %#@files@ @:a.b \ud83d X"),
    ],
)
def test_a_messages_syntax_survives(message, expected):
    text = json.dumps({"@a": {"type": "int"}, "a": message})
    assert json.loads(translated(text, "json", str.upper)) == {"@a": {"type": "int"}, "a": expected}


@pytest.mark.parametrize(
    ("input_format", "text"),
    [
        ("markdown", "«One»\n\n---\n## «Two»\n«Six»\n\n---\n«Ten»"),
        ("markdown", "[«A post»]({{ site.url }}/about) «and» \\(a + b\\)\n{: .note }"),
        ("markdown", '!!! note "«A title»"\n\n    «Body»\n\n    ```\n    a\n\n    b\n    ```'),
        ("markdown", ":::tip[«Hint»]\n«use it»\n:::\n\nimport Tabs from 'a';"),
        ("markdown", "{% highlight c %}\nint a;\n\nint b;\n{% endhighlight %}\n\n«Done»"),
        ("markdown", "<p>\n<!-- old\n\nlogo -->\n«Hi»\n</p>"),
        ("html", "---\ntitle: Home\n---\n<p>{% if n > 1 %}«Cats»{% endif %} {{ a && b }}"),
        ("html", '<p title="{% trans "Home" %}">«Hi» <?php echo $u->name; ?>'),
    ],
)
def test_a_generators_syntax_is_kept(input_format, text):
    plain, shouted = (
        re.sub("«(.*?)»", lambda m, case=case: case(m[1]), text) for case in (str, str.upper)
    )
    assert translated(plain, input_format, str.upper) == shouted


def test_a_control_or_an_unknown_element_does_not_cut_a_sentence():
    page = "Click <button>Save</button> in <st1:City>Rome</st1:City>.<button>Go</button>"
    assert sentences_of(page, "html") == ["Click Save in Rome.", "Go"]


@pytest.mark.parametrize(("text", "words"), [('{"a": "b",}', "line 1"), ("[" * 2000, "nested")])
def test_bad_json_is_named(text, words):
    with pytest.raises(UserError, match=f"sample is not valid JSON.*{words}"):
        layout_of(text, "json")
