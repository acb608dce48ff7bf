import re
import shutil
import subprocess

import polib
import pytest

from docmt_tf.errors import UserError
from docmt_tf.files.markup.placer import Placer
from tests.files.formats.helpers import backwards, layout_of, translated, xliff

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
HEADER = """msgid ""
msgstr ""
"Project-Id-Version: a\\n"
"Language: {}\\n"
"Content-Type: text/plain; charset={}\\n"
"Plural-Forms: {}\\n"

"""
GERMAN = HEADER.format("de", "UTF-8", "nplurals=2; plural=(n != 1);")
TEMPLATE = HEADER.format("", "CHARSET", "nplurals=INTEGER; plural=EXPRESSION;")
ENTRIES = """msgid "A lamp."
msgstr "Eine Lampe."

#: a.c:1
#, c-format
msgctxt "menu"
msgid ""
"Copy %s to "
"%d places\\n"
msgstr ""

#| msgid "Old"
msgid "One file"
msgid_plural "Many files"
msgstr[0] ""
msgstr[1] ""

#~ msgid "Gone"
#~ msgstr ""
"""


def unit(source, target=""):
    return f'<trans-unit id="1"><source>{source}</source>{target}</trans-unit>'


@pytest.mark.parametrize("target", ["", "<target/>", '<target state="new"> </target>'])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('We <g id="1">never</g> lie', 'eil <g id="1">reven</g> eW'),
        (
            '<bpt id="1">&lt;b></bpt>We<ept id="1">&lt;/b></ept> go',
            'og <bpt id="1">&lt;b></bpt>eW<ept id="1">&lt;/b></ept>',
        ),
        ('Hi <x id="1"/> and %1$s too', 'oot %1$s dna <x id="1"/> iH'),
        ("&lt;i&gt;We&lt;/i&gt; go", "og &lt;i&gt;eW&lt;/i&gt;"),
        ("42", "42"),
    ],
)
def test_an_empty_target_is_filled_and_marked(source, expected, target):
    result = translated(xliff(unit(source, target)), "xliff", target=None)
    assert result == xliff(unit(source, f"<target {REVIEW}>{expected}</target>"))


def test_segments_are_filled_one_by_one():
    def marks(one, two):
        return f'<mrk mtype="seg" mid="1">{one}</mrk> <mrk mtype="seg" mid="2">{two}</mrk>'

    source = f"<seg-source>{marks('One two', 'six ten')}</seg-source>"
    for given, first in (("", "owt enO"), (f"<target>{marks('Eins', '')}</target>", "Eins")):
        result = translated(xliff(unit("x", source + given)), "xliff", target=None)
        assert result == xliff(
            unit("x", f"{source}<target {REVIEW}>{marks(first, 'net xis')}</target>")
        )


def test_xliff_2_gets_its_language_and_state_and_skips_what_is_protected():
    source = '<source>Ask <mrk id="m" translate="no">Big Co</mrk> <pc id="1">now</pc></source>'
    target = '<target><pc id="1">won</pc> <mrk id="m" translate="no">Big Co</mrk> ksA</target>'
    closed = "<unit id='b' translate='no'><segment><source>Hi</source></segment></unit>"
    result = translated(
        xliff(f"<unit id='a'><segment>{source}</segment></unit>", closed, version="2.0"), "xliff"
    )
    assert f'<segment state="translated" subState="docmt:needs-review">{source}{target}' in result
    assert closed in result
    assert ' trgLang="de">' in result


def test_existing_translations_stay_and_are_context():
    done = [unit(f"Lamp {n}.", f"<target>Lampe {n}.</target>") for n in range(20)]
    text = xliff(*done, unit("It is old."))
    (document,) = layout_of(text, "xliff").documents
    assert [getattr(s, "target", None) for s in document] == [
        *(f"Lampe {n}." for n in range(20)),
        None,
    ]
    assert "".join(done) in translated(text, "xliff")


@pytest.mark.parametrize(
    ("input_format", "text"),
    [
        ("po", GERMAN + ENTRIES),
        ("xliff", xliff(unit("A")).replace("<file", "<file target-language='de'")),
    ],
)
def test_a_catalogue_for_another_language_is_refused(input_format, text):
    with pytest.raises(UserError, match="is for de, not for fr"):
        layout_of(text, input_format, target="fr")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<xliff><file>\n</xliff>", "line 2, is not well-formed"),
        ('<!DOCTYPE x [<!ENTITY e SYSTEM "secret.txt">]><xliff>&e;</xliff>', "custom entities"),
        ("<xliff>" + "<g>" * 300, "nested over 256"),
        ("<tmx/>", "not XLIFF"),
        ("", "not well-formed"),
    ],
)
def test_bad_xml_is_named(text, words):
    with pytest.raises(UserError, match=words):
        layout_of(text, "xliff")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_a_catalogues_empty_entries_change(line_end):
    expected = (
        ENTRIES.replace("#, c-format", "#, fuzzy, c-format")
        .replace('places\\n"\nmsgstr ""', 'places\\n"\nmsgstr "secalp %s ot %d ypoC\\n"')
        .replace("#| msgid", "#, fuzzy\n#| msgid")
        .replace('[0] ""', '[0] "elif enO"')
        .replace('[1] ""', '[1] "selif ynaM"')
    )
    result = translated((GERMAN + ENTRIES).replace("\n", line_end), "po")
    assert result == (GERMAN + expected).replace("\n", line_end)


def test_every_directive_and_escape_survives():
    entry = '#,c-format\nmsgid "{0}"\nmsgstr "{1}"\n'
    source = r"\033[1m a4%s b %<PRIu64> c %m 5%% d\a"
    result = translated(GERMAN + entry.format(source, ""), "po", str.upper)
    assert result.endswith(r'msgstr "\033[1m A4%s B %<PRIu64> C %m 5%% D\a"' + "\n")


def test_placeholders_that_cannot_change_places_are_put_back_and_reported():
    layout, placer = layout_of(GERMAN + ENTRIES, "po"), Placer()
    layout.render([list(map(backwards, layout.documents[0]))], placer)
    assert [layout.locations[number] for number in placer.misplaced] == ["line 14"]


@pytest.mark.parametrize(("language", "forms"), [("ru", 3), ("ja", 1), ("ar", 6)])
def test_a_template_gets_its_languages_header_and_forms(language, forms, tmp_path):
    result = translated(TEMPLATE + ENTRIES, "po", lambda s: f'"Ü" 5 % \\ {s}', language)
    catalogue = polib.pofile(result)
    assert catalogue.metadata["Language"] == language
    assert len(catalogue[2].msgstr_plural) == forms
    assert catalogue[1].msgstr == '"Ü" 5 %% \\ Copy %s to %d places\n'
    if shutil.which("msgfmt"):
        command = ["msgfmt", "-c", "--use-fuzzy", "-o", tmp_path / "out.mo", "-"]
        subprocess.run(command, input=result.encode(), check=True)


@pytest.mark.parametrize("text", ["Just words.", 'msgid "a"\nmsgid "b"\n', 'msgid "a"\n'])
def test_a_bad_catalogue_is_named(text):
    with pytest.raises(UserError, match="sample is not a valid PO file"):
        layout_of(text, "po")


def entry(source, target="", before=""):
    return f'{before}msgid "{source}"\nmsgstr "{target}"\n\n'


def last_of(entries, translate=str.upper, header=GERMAN, target="de"):
    return polib.pofile(translated(header + entries, "po", translate, target))[-1]


def test_equal_singular_and_plural_both_get_their_form():
    plural = 'msgid "%d left"\nmsgid_plural "%d left"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    assert last_of(plural).msgstr_plural == {0: "%d LEFT", 1: "%d LEFT"}


def test_each_plural_form_is_translated_with_a_number_that_selects_it():
    plural = '#, c-format\nmsgid "A map"\nmsgid_plural "%d maps"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    russian = {"21 maps": "21 карта", "22 maps": "22 карты", "5 maps": "5 карт"}
    forms = last_of(plural, russian.get, TEMPLATE, "ru").msgstr_plural
    assert forms == {0: "%d карта", 1: "%d карты", 2: "%d карт"}


def test_the_files_own_translation_is_reused_unless_it_has_two():
    known, new = entry("Close", "Schließen"), entry("Close", before='msgctxt "tab"\n')
    assert last_of(known + new).msgstr == "Schließen"
    assert last_of(known + entry("Close", "Nah", 'msgctxt "far"\n') + new).msgstr == "CLOSE"
    units = unit("Close", "<target>Zu</target>"), unit("Close")
    assert f"<target {REVIEW}>Zu</target>" in translated(xliff(*units), "xliff")


@pytest.mark.parametrize(
    ("entries", "expected", "comment"),
    [
        (
            entry("Drop map", "Neue Karte", '#, fuzzy\n#| msgid "New map"\n'),
            "DROP MAP",
            'Earlier translation of "New map": "Neue Karte"',
        ),
        (
            entry("Open map", "Karte auf") + entry("Open mail", "Karte auf", "#, fuzzy\n"),
            "OPEN MAIL",
            'Earlier translation: "Karte auf"',
        ),
        (entry("Drop map", "Ein Entwurf", "#, fuzzy\n"), "Ein Entwurf", ""),
    ],
)
def test_a_guess_of_msgmerge_is_translated_again_once(entries, expected, comment):
    result = translated(GERMAN + entries, "po", str.upper)
    last = polib.pofile(result)[-1]
    assert (last.msgstr, last.tcomment, last.fuzzy) == (expected, comment, True)
    assert translated(result, "po", str.lower) == result


def test_javas_apostrophes_are_doubled():
    java = entry("I don''t see {0}", before="#, java-format\n")
    french = {"I don't see {1}": "Je n'ai pas d'{1}"}
    assert last_of(java, french.get).msgstr == "Je n''ai pas d''{0}"


@pytest.mark.parametrize(
    ("given", "is_translated"),
    [
        (unit("Go on", '<target state="new">Go on</target>'), True),
        (unit("Go on", '<target state="needs-translation">Go on</target>'), True),
        (unit("Go on", '<target state="translated">Go on</target>'), False),
        (unit("Go on", '<target state="new">Weiter</target>'), False),
        (unit("Go on").replace("id=", 'xmlns:t="urn:t" t:locked="locked" id='), False),
    ],
)
def test_a_copied_target_is_open_and_a_locked_unit_is_not(given, is_translated):
    assert ("GO ON" in translated(xliff(given), "xliff", str.upper)) == is_translated


@pytest.mark.parametrize(
    ("attributes", "source", "expected"),
    [
        (
            "",
            'ask <sm id="m" translate="no"/>big co<em startRef="m"/> now',
            ["ASK", "big co", "NOW"],
        ),
        ('translate="no"', 'big co <mrk id="m" translate="yes">sells</mrk>', ["big co", "SELLS"]),
    ],
)
def test_a_mark_says_which_words_are_translated(attributes, source, expected):
    segment = f'<unit id="a" {attributes}><segment><source>{source}</source></segment></unit>'
    target = translated(xliff(segment, version="2.0"), "xliff", str.upper).split("<target>")[1]
    assert [x.strip() for x in re.split("<[^>]*>", target) if x.strip()] == expected


def test_a_target_over_its_width_is_reported():
    units = (unit("Go").replace("id=", f'maxwidth="{n}" size-unit="char" id=') for n in (6, 5))
    layout, reports = layout_of(xliff(*units), "xliff"), []
    layout.render([["Weiter", "Weiter"]], Placer(), lambda *report: reports.append(report))
    assert reports == [(1, "too_long")]


def test_an_icu_message_with_codes_is_spread():
    source = '<x id="a"/> has {n, plural, one {a map} other {<x id="n"/> maps}}'
    target = '{n, plural, one {<x id="a"/> HAS A MAP} other {<x id="a"/> HAS <x id="n"/> MAPS}}'
    assert f">{target}</target>" in translated(xliff(unit(source)), "xliff", str.upper)
