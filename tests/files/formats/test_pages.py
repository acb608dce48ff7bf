"""What a page holds that is no language, or that must keep its shape."""

import random
import re

import lxml.html
import pytest

from tests.files.formats.helpers import sentences_of, translated, unzipped, zipped


@pytest.mark.parametrize(
    "marked",
    [
        "<p>«Type» &#123;&#123; user &#125;&#125; «or» {# note #} «here.»",
        '<p><i class="material-icons">search</i> «Find a lamp.» <mat-icon>menu</mat-icon>',
        '<style>.g {font-family: "Material Icons"}</style><p><b class=g>star</b> <b>«Star»</b>',
        "<address>«Write to us:»<br>Old Mill<br>Bath<br>mail@mill.example</address>",
        "<p>4 Church Road<br>Bath<br>BA1 2AB<br>«Opening Hours»",
        "<p>«Contact» Green Lamp Ltd «for a price.»",
        "<h2>xiv</h2><h2>ii. «The Storm»</h2>",
        "<pre>\r\n  «The wind is cold,»\r\n    «The night is long.»\r\n</pre>",
        "<pre>for each lamp in the room\n  turn it on and wait</pre>",
        "<pre><code>The wind is cold,\nThe night is long.</code></pre>",
        "<input type=submit name=do value=Save><p>«Go»<!-- <p>never closed",
    ],
)
def test_only_language_is_translated(marked):
    plain, shouted = (
        re.sub("«(.*?)»", lambda m, case=case: case(m[1]), marked) for case in (str, str.upper)
    )
    assert translated(plain, "html", str.upper) == shouted


@pytest.mark.parametrize("input_format", ["html", "markdown"])
def test_a_lone_numeral_is_no_word(input_format):
    texts = ["I", "XIV.", "I did.", "I?", "MIX"]
    assert [len(sentences_of(x, input_format)) for x in texts] == [0, 0, 1, 1, 1]


def test_no_translation_becomes_a_template():
    generator = random.Random(0)
    for _ in range(200):
        said = "a" + "".join(generator.choices("{{}}%# b", k=8)) + "c"
        page = translated('<p title="Hi">One</p>', "html", lambda _, said=said: said)
        assert not re.search(r"\{[{%#]|[}%#]\}", page), page
        shown = lxml.html.fromstring(page)
        assert shown.text == shown.get("title") == said


def test_no_break_spaces_come_back_where_they_fit():
    page = "Mr.&nbsp;Lee ran 1.5&nbsp;miles to New&nbsp;York on&nbsp;foot."
    result = translated(page, "html", lambda _: "Herr Lee lief 1,5 Meilen zu Fuß nach New York.")
    assert result.replace("&#160;", "~") == "Herr~Lee lief 1,5~Meilen zu Fuß nach New~York."


@pytest.mark.parametrize("opening", ['<p style="white-space: pre-wrap">', "<p class=poem>"])
def test_lines_that_show_are_kept(opening):
    opening = "<style>div .poem { white-space: pre-line }</style>" + opening
    assert translated(f"{opening}One two\n Six ten", "html") == f"{opening}owt enO\n net xiS"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<span>A</span> woman came.", "<span>E</span>ine Frau kam."),
        ("<span>T</span><b>HE WOMAN</b> came.", "<span>E</span><b>ine Frau</b> kam."),
        ("<i>A</i> woman came.", "<i>Eine</i> Frau kam."),
    ],
)
def test_a_drop_cap_holds_one_letter(source, expected):
    assert translated(source, "html", lambda _: "Eine Frau kam.") == expected


def test_an_option_still_sends_its_old_text():
    result = translated("<select><option>Red</select>", "html")
    assert result == '<select><option value="Red">deR</select>'


def test_tags_that_never_end_are_text():
    text = "if a <b then c\n" * 300
    assert translated(text, "html", str.upper).count("IF A &lt;B THEN C") == 300


def test_the_direction_follows_the_language():
    page = '<html><p dir="ltr">A</p><p dir=auto>B</p><pre>x</pre>'
    assert translated(page, "html", str.lower, "he") == (
        '<html lang="he" dir="rtl"><p dir="rtl">a</p><p dir=auto>b</p><pre dir="ltr">x</pre>'
    )
    assert "rtl" not in translated(page, "html", str.lower, "de")


def test_a_book_turns_its_pages_and_lends_them_its_styles():
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="p.opf"/></container>',
        "p.opf": """<package version="3.0"><item id="s" href="s.css" media-type="text/css"/>
            <item id="c" href="c.xhtml" media-type="application/xhtml+xml"/><spine/></package>""",
        "s.css": "p.v { white-space: pre }",
        "c.xhtml": '<html><p class="v">One two\nSix ten</p></html>',
    }
    members = unzipped(translated(zipped(book), "epub", target="ar"))
    assert '<spine page-progression-direction="rtl"/>' in members["p.opf"]
    assert 'dir="rtl"' in members["c.xhtml"]
    assert "owt enO\nnet xiS" in members["c.xhtml"]
