import shutil
import subprocess

import polib
import pytest

from docmt_tf.documents import Translated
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


def test_existing_translations_stay_and_only_near_ones_are_context():
    done = [unit(f"Lamp {n}.", f"<target>Lampe {n}.</target>") for n in range(20)]
    text = xliff(*done, unit("It is old."))
    (document,) = layout_of(text, "xliff").documents
    assert [getattr(s, "target", None) for s in document] == [
        *(f"Lampe {n}." for n in range(16, 20)),
        None,
    ]
    assert "".join(done) in translated(text, "xliff")


def test_translations_into_another_language_are_no_context(caplog):
    (document,) = layout_of(GERMAN + ENTRIES, "po", target="fr").documents
    assert not any(isinstance(sentence, Translated) for sentence in document)
    assert "is for de, but the model writes fr" in caplog.text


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
