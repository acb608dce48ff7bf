"""The files in which apps keep one language's strings, and Xcode's, which has all."""

import json
import random
import re
from pathlib import Path

import pytest
import yaml
from lxml import etree

from docmt_tf.errors import UserError
from docmt_tf.files.reading import FileOptions
from tests.files.file_helpers import contents, never, shout, translate_with, write
from tests.files.formats.helpers import layout_of, sentences_of, translated

GERMAN = FileOptions(language="en", target_language="de")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shouted(name, text, options=GERMAN):
    output = f"out/de{Path(name).suffix}"
    translate_with(str(write(name, text)), output, shout, options)
    return Path(output).read_bytes().decode()


def resources(inner):
    return f'<resources xmlns:xliff="urn:x">\n  {inner}\n</resources>'


def test_identifiers_and_patterns_stay_and_words_do_not():
    kept = {
        "kind": "link",
        "leftIcon": "arrow-up",
        "a": "row_id",
        "b": "EEE, d MMM yy",
        "c": "N j, Y",
        "h": "yyyy-MM-dd'T'HH:mm:ssZ",
    }
    words = {"type": "Type", "d": "reply", "size": "size", "e": "I am", "f": "30-day", "g": "Yes"}
    result = json.loads(shouted("en.json", json.dumps({"x": kept, "placeholders": words})))
    assert result == {"x": kept, "placeholders": {key: x.upper() for key, x in words.items()}}


def test_other_locales_tell_what_is_a_word():
    write("app/fr.json", '{"a": "grid", "mode": "sombre"}')
    write("app/it.json", '{"a": "grid"}')
    write("app/es.json", "{ broken")
    assert (
        shouted("app/en.json", '{"a": "grid", "mode": "dark"}') == '{"a": "grid", "mode": "DARK"}'
    )


@pytest.mark.parametrize(
    "label",
    ["[Deleted]", "'Untitled'", "n/a", "/month", "...more", "@mentions", "4-Star", "-or-", "Add"],
)
def test_a_label_with_marks_is_no_identifier(label):
    assert translated(json.dumps([label]), "json", str.swapcase) == json.dumps([label.swapcase()])


def test_notes_stay_only_in_a_file_of_messages_with_notes():
    message = {"message": "Go", "description": "For us", "placeholders": {"n": {"example": "A b"}}}
    assert sentences_of(json.dumps({"a": message}), "json") == ["Go"]
    assert sentences_of(json.dumps({"a": message, "b": "Up"}), "json") == [
        "Go",
        "For us",
        "A b",
        "Up",
    ]


def test_arb_gets_its_locale():
    text = '{"@@locale": "en", "a": "Go", "@a": {"description": "For us"}}'
    assert shouted("app_en.arb", text) == text.replace('"en"', '"de"').replace("Go", "GO")


@pytest.mark.parametrize(
    "text", ["a %1$s on %2$tB or %3$S", "%2$#@files@ of %3$D", "%@ is 100% done"]
)
def test_a_rarer_directive_stays(text):
    expected = re.sub(r"\b(a|on|or|of|is|done)\b", lambda word: word[0].upper(), text)
    assert translated(f'a = "{text}";', "strings", str.upper) == f'a = "{expected}";'


def test_plurals_in_a_list_with_an_anchor_and_what_only_looks_like_one():
    text = "a:\n- other: &p Cats\n  one: Cat\n- {one: Dog, other: Dogs}\n"
    text += "id:\n  one: Go\n  x: A b\n  other: Else"
    result = yaml.safe_load(translated(text, "yaml", str.upper, "pl"))
    assert [sorted(x) for x in result["a"]] == [["few", "many", "one", "other"]] * 2
    assert result["id"] == {"one": "GO", "x": "A B", "other": "ELSE"}


def test_keys_are_skipped_by_name_or_by_path():
    text = '{"brand": "Big Sky", "menu": {"legal": {"a": "Terms"}, "b": "Help"}, "a": "Stay"}'
    options = FileOptions(skip_keys=("br*", "legal.a"))
    assert shouted("en.json", text, options) == text.replace("Help", "HELP").replace("Stay", "STAY")


@pytest.mark.parametrize(
    ("input_format", "whole", "form", "separator"),
    [
        ("json", "{{\n  {}\n}}", '"map_{}": "{{{{count}}}} {}"', ",\n  "),
        ("yaml", "a:\n  {}\n", "{}: '%{{count}} {}'", "\n  "),
        (
            "android",
            "<resources><plurals name='a'>\n {}</plurals></resources>",
            '<item quantity="{}">%d {}</item>',
            "\n ",
        ),
    ],
)
def test_a_plural_gets_the_targets_forms(input_format, whole, form, separator):
    def file(**forms):
        return whole.format(separator.join(form.format(*pair) for pair in forms.items()))

    polish = {"1 map": "1 mapa", "22 maps": "22 mapy", "5 maps": "5 map", "{1} maps": "{1} mapy"}
    result = translated(file(one="map", other="maps"), input_format, polish.get, "pl")
    assert result == file(one="mapa", few="mapy", many="map", other="mapy")


@pytest.mark.parametrize(
    ("source", "sentences", "expected"),
    [
        (r"Don\'t say \"no\"\nGo", ['Don\'t say "no"', "Go"], r"DON\'T SAY \"NO\"\nGO"),
        ('"it\'s  here "', ["it's here"], r"IT\'S HERE\u0020"),
        ("one\n     two", ["one two"], "ONE TWO"),
        (
            '<b>Hi</b> <xliff:g id="n">%1$s pal</xliff:g> &amp; all',
            ["Hi {1} & all"],
            '<b>HI</b> <xliff:g id="n">%1$s pal</xliff:g> &amp; ALL',
        ),
        ("a &lt;i>big&lt;/i> one", ["a big one"], "A &lt;i&gt;BIG&lt;/i&gt; ONE"),
        ("<![CDATA[a <u>big</u> one]]>", ["a big one"], "<![CDATA[A <u>BIG</u> ONE]]>"),
        ("%d%% done", ["{1}% done"], "%d%% DONE"),
        (r"\? is help", ["? is help"], r"\? IS HELP"),
        ("@string/other", [], "@string/other"),
    ],
)
def test_androids_escapes_and_markup(source, sentences, expected):
    text, result = (resources(f'<string name="a">{x}</string>') for x in (source, expected))
    assert sentences_of(text, "android") == sentences
    assert translated(text, "android", str.upper) == result


def test_android_translates_arrays_but_not_what_is_marked():
    text = resources(
        '<string name="a" translatable="false">Big Sky</string><color name="b">Red</color>'
        '<string-array name="c"><item>Cold</item></string-array>'
    )
    assert shouted("arrays.xml", text) == text.replace("Cold", "COLD")


def test_apples_strings_keep_their_comments_and_keys():
    text = '/* A "note" */\r\n"Open" = "Open %@ \\U00e0 la\\n";  // Two\r\n'
    text += 'b=word; "c";"d"="5% \\"off\\"";'
    assert shouted("a.strings", text.encode("utf-16")) == (
        '/* A "note" */\r\n"Open" = "OPEN %@ À LA\\n";  // Two\r\nb="WORD"; "c";"d"="5% \\"OFF\\"";'
    )
    with pytest.raises(UserError, match='line 2: expected "key" = "value";'):
        layout_of('"a" = "b";\n"c" = "d"\n"e" = "f";', "strings")


def test_rails_gets_its_locale_and_keeps_all_else():
    text = (
        "# A note\nen:\n  base: &base\n    a: Hello %{name}  # Kept\n  copy: *base\n  on: true\n"
        "  order:\n    - :year\n  days: [~, 3, Mon]\n"
        "  time: '%d %b %Y'\n  long: >\n    One two\n    three.\n"
    )
    expected = text.replace("en:", "de:").replace("Hello", "HELLO").replace("Mon", "MON")
    assert shouted("shop.yml", text) == expected.replace("One two\n    three", "ONE TWO THREE")


TEXTS = ["it's", '"q"', "a: b", "# c", "\\", "yes", "- d", "é", "&", ",", "?", "@e", "]]>", "7"]
READERS = {
    "yaml": (
        ["a: Word", "a: 'Word'", 'a: "Word"', "a: |-\n  Word", "a: >-\n  Word\n", "{a: Word}"],
        lambda text: yaml.safe_load(text)["a"],
    ),
    "strings": (['a = "Word";'], lambda text: json.loads(text[4:-1])),
    "android": (
        [resources("<string>Word</string>"), resources("<string><![CDATA[Word]]></string>")],
        lambda text: (
            etree.fromstring(text)[0]
            .text.replace("\\\\", "\0")
            .replace("\\", "")
            .replace("\0", "\\")
        ),
    ),
}


@pytest.mark.parametrize("input_format", READERS)
def test_any_text_is_read_back_as_it_was_said(input_format):
    generator, (files, read) = random.Random(0), READERS[input_format]
    for _ in range(200):
        said = " ".join(generator.choices(TEXTS, k=generator.randint(1, 3)))
        result = translated(generator.choice(files), input_format, lambda _, said=said: said)
        assert read(result) == said, result


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def catalog(strings):
    whole = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(whole, indent=2, separators=(",", " : ")).replace("{}", "{\n\n    }")


def test_a_string_catalog_gains_the_language_where_it_lacks_it():
    def plural(one, other, state="translated"):
        return {"variations": {"plural": {"one": unit(one, state), "other": unit(other, state)}}}

    maps, done = plural("%lld map", "%lld maps"), {"localizations": {"de": unit("Los")}}
    strings = {"": {}, "Go": done, "Big Sky": {"shouldTranslate": False}}
    source = strings | {"Hi %@": {}, "n": {"localizations": {"en": maps}}}
    expected = strings | {
        "Hi %@": {"localizations": {"de": unit("HI %@", "needs_review")}},
        "n": {"localizations": {"de": plural("%lld MAP", "%lld MAPS", "needs_review"), "en": maps}},
    }
    write("a.xcstrings", catalog(source))
    translate_with("a.xcstrings", "a.xcstrings", shout, GERMAN)
    assert Path("a.xcstrings").read_text() == catalog(expected)
    translate_with("a.xcstrings", "a.xcstrings", never, GERMAN)


def test_a_storyboards_text_is_read_from_its_comment():
    note = 'Class = "NSMenuItem"; title = "Copy Style"; ObjectID = "5Vv-lz-BsD";'
    write("a.xcstrings", catalog({"5Vv-lz-BsD.title": {"comment": note}, "Go": {"comment": note}}))
    translate_with("a.xcstrings", "a.xcstrings", shout, GERMAN)
    strings = json.loads(Path("a.xcstrings").read_text())["strings"].values()
    values = [x["localizations"]["de"]["stringUnit"]["value"] for x in strings]
    assert values == ["COPY STYLE", "GO"]


def test_a_string_catalog_is_merged_into_its_output():
    write("old.xcstrings", catalog({"Go": {"localizations": {"de": unit("Los")}}}))
    translate_with(
        str(write("new.xcstrings", catalog({"Go": {}, "Up": {}}))), "old.xcstrings", shout, GERMAN
    )
    strings = json.loads(Path("old.xcstrings").read_text())["strings"]
    assert [x["localizations"]["de"]["stringUnit"]["value"] for x in strings.values()] == [
        "Los",
        "UP",
    ]


@pytest.mark.parametrize(
    "strings", [[], {"a": 1}, {"a": {"localizations": {"en": {"stringUnit": 1}}}}]
)
def test_a_bad_string_catalog_is_named(strings):
    with pytest.raises(UserError, match="sample is no string catalog"):
        layout_of(catalog(strings), "xcstrings")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ci.yml", "on:\n  push: Main branch"),
        ("compose.yaml", "db:\n  a: B c"),
        ("pom.xml", "<a>B</a>"),
    ],
)
def test_settings_are_still_refused(name, text):
    with pytest.raises(UserError, match="looks like settings or data"):
        shouted(name, text)


def test_a_projects_other_languages_and_settings_are_copied():
    word, po = (
        resources('<string name="a">Word</string>'),
        'msgid ""\nmsgstr ""\n"Language: fr\\n"\n',
    )
    wanted = {
        "res/values/a.xml": word,
        "Base.lproj/a.strings": 'a = "Word";',
        "locales/en.yml": "a: Word",
    }
    others = {
        "res/values-fr-rCA/a.xml": word,
        "res/layout/a.xml": "<a>Word</a>",
        "fr.lproj/a.strings": 'a = "Word";',
        "locales/shop.yml": "fr:\n  a: Word",
        "config.yml": "a: Word",
        "po/a.po": f'{po}\nmsgid "Word"\nmsgstr ""\n',
    }
    for name, text in (wanted | others).items():
        write(f"in/{name}", text)
    translate_with("in", "out", shout, GERMAN)
    assert contents("out") == others | {k: x.replace("Word", "WORD") for k, x in wanted.items()}
