"""Model-written templates, translated onto catalogues that exist."""

import re
from pathlib import Path

import polib
import pytest
from lxml import etree

from docmt_tf.documents import Translated
from docmt_tf.errors import UserError
from docmt_tf.files.reading import FileOptions
from tests.files.file_helpers import contents, never, shout, translate_with, write
from tests.files.formats.helpers import xliff

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

OPTIONS = FileOptions(language="en", target_language="de")
HEADER = r"""# By Ann.
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"""
DOOR = '\n# Not "Tor".\n#, no-wrap\nmsgid "Door"\nmsgstr "Tür"\n'
FILES = '\nmsgid "A file"\nmsgid_plural "Files"\nmsgstr[0] "Eine Datei"\nmsgstr[1] "Dateien"\n'
GONE = '\nmsgid "Gone"\nmsgstr "Fort"\n\n#~ msgid "Old"\n#~ msgstr "Alt"\n'
CATALOGUE = HEADER + DOOR + FILES + GONE


def template(*messages):
    return "".join(f'msgid "{message}"\nmsgstr ""\n\n' for message in messages)


def merged(new, old, suffix="po", translate=shout):
    write(f"new.{suffix}", new)
    write(f"old.{suffix}", old)
    translate_with(f"new.{suffix}", f"old.{suffix}", translate, OPTIONS)
    return Path(f"old.{suffix}").read_bytes().decode()


def test_the_source_languages_own_catalogue_is_a_template():
    english = HEADER.replace("de", "en") + '\nmsgid "Door"\nmsgstr "Door"\n'
    english += FILES.replace("Eine Datei", "A file").replace("Dateien", "Files")
    english += '\nmsgid "sort.name"\nmsgstr ""\n"By name"\n'
    translate_with(str(write("en.po", english)), "de.po", shout, OPTIONS)
    for result, door in (
        (Path("de.po").read_text(), "DOOR"),
        (merged(english, HEADER + DOOR), "Tür"),
    ):
        entries = polib.pofile(result)
        assert entries.metadata["Language"] == "de"
        found = [x.msgstr or x.msgstr_plural for x in entries]
        assert found == [door, {0: "A FILE", 1: "FILES"}, "BY NAME"]


def test_translations_under_the_source_languages_header_are_not_taken_for_copies():
    write("de.po", CATALOGUE.replace("Language: de", "Language: en"))
    with pytest.raises(UserError, match="is for en, not for de"):
        translate_with("de.po", "de.po", never, OPTIONS)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_catalogue_only_gains_what_is_new_with_its_neighbours_as_context(line_end):
    def translate(documents):
        asked.extend(x.target if isinstance(x, Translated) else x for x in documents[0])
        return shout(documents)

    asked, new = [], '\n#, fuzzy\nmsgid "Key"\nmsgstr "KEY"\n'
    result = merged(template("Door", "Key"), CATALOGUE.replace("\n", line_end), "po", translate)
    assert result == (HEADER + DOOR + new + FILES + GONE).replace("\n", line_end)
    assert asked == ["Tür", "Key", "Eine Datei", "Dateien", "Fort"]


def test_an_obsolete_entry_comes_back():
    assert merged(template("Old"), CATALOGUE, "po", never) == CATALOGUE.replace("#~ ", "")


def test_another_context_is_another_entry():
    entries = polib.pofile(merged('msgctxt "verb"\n' + template("Door"), CATALOGUE))
    assert [(x.msgctxt, x.fuzzy) for x in entries[:2]] == [("verb", True), (None, False)]


def test_an_entry_that_becomes_plural_keeps_its_translation_for_review():
    new = 'msgid "Door"\nmsgid_plural "Doors"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    entry = polib.pofile(merged(new, CATALOGUE))[0]
    assert entry.msgstr_plural == {0: "Tür", 1: "DOORS"}
    assert entry.fuzzy and entry.tcomment == 'Not "Tor".'


def test_a_translation_in_the_input_only_takes_the_place_of_an_unreviewed_one():
    new = 'msgid "Door"\nmsgstr "Tor"\n\nmsgid "Key"\nmsgstr "Taste"\n'
    old = HEADER + DOOR + '\n#, fuzzy\nmsgid "Key"\nmsgstr "KEY"\n'
    assert merged(new, old) == HEADER + DOOR + '\nmsgid "Key"\nmsgstr "Taste"\n'


def test_a_catalogue_is_read_in_the_encoding_that_it_declares():
    old = (HEADER.replace("UTF-8", "ISO-8859-15") + DOOR.replace("Tür", "5 €")).encode("iso8859-15")
    result = merged(template("Key"), old)
    assert "5 €" in result and "charset=UTF-8" in result


def test_a_catalogue_is_completed_in_place():
    write("de.po", CATALOGUE + "\n" + template("Key"))
    translate_with("de.po", "de.po", shout, OPTIONS)
    assert Path("de.po").read_text() == CATALOGUE + '\n#, fuzzy\nmsgid "Key"\nmsgstr "KEY"\n\n'


def test_a_template_that_names_the_source_language_can_be_translated_again():
    write("en.po", HEADER.replace(": de", ": en") + "\n" + template("Key"))
    for translate in (shout, never):
        translate_with("en.po", "de.po", translate, OPTIONS)
    assert polib.pofile("de.po").metadata["Language"] == "de"


def test_a_folders_template_finds_its_catalogue():
    write("in/shop.pot", template("Key"))
    write("out/shop.po", CATALOGUE)
    translate_with("in", "out", shout, OPTIONS)
    found = contents("out")
    assert found.pop("shop.po.~1~") == CATALOGUE
    assert [("Tür" in text, "KEY" in text) for text in found.values()] == [(True, True)]


def unit(version, name, source, target="", note=""):
    sides = f"<source>{source}</source>" + (target and f"<target>{target}</target>")
    note = note and f"<note>{note}</note>"
    if version == "1.2":
        return f'<trans-unit id="{name}">{sides}{note}</trans-unit>'
    return f'<unit id="{name}">{note and f"<notes>{note}</notes>"}<segment>{sides}</segment></unit>'


def units_of(text):
    found = etree.fromstring(text.encode()).iter("{*}trans-unit", "{*}unit")
    return [(x.get("id"), x.findtext(".//{*}target"), x.findtext(".//{*}note")) for x in found]


@pytest.mark.parametrize("version", ["1.2", "2.0"])
def test_xliff_gains_new_units_in_their_places_and_keeps_its_own(version):
    door, gone = unit(version, "b", "Door", "Tür", "By Ann."), unit(version, "z", "Gone", "Fort")
    a, b, c, d = (
        unit(version, *x) for x in zip("abcd", ["Key", "Door", "Bell", "Mat"], strict=True)
    )
    new = xliff(a, f'<group id="g">{b}{c}</group>', d, version=version)
    result = merged(new, xliff(f'<group id="g">{door}</group>', gone, version=version), "xlf")
    assert [target for _, target, _ in units_of(result)] == ["KEY", "Tür", "BELL", "MAT", "Fort"]
    assert door in result and re.search("BELL.*</group>.*MAT", result)
    assert merged(new, result, "xlf", never) == result


@pytest.mark.parametrize("version", ["1.2", "2.0"])
def test_a_translation_follows_its_source_and_not_its_id(version):
    old = [unit(version, 1, "Door", "Tür", "By Ann."), unit(version, 2, "Bell", "Glocke")]
    new = [unit(version, 1, "Key"), unit(version, 2, "Door")]
    assert units_of(merged(xliff(*new, version=version), xliff(*old, version=version), "xlf")) == [
        ("1", "KEY", None),
        ("2", "Tür", "By Ann."),
    ]
    assert '"Bell" was translated as "Glocke".' in Path("old.xlf").read_text()


XLIFF = xliff(unit("1.2", 1, "Door"))


@pytest.mark.parametrize(
    ("suffix", "new", "old", "message"),
    [
        ("po", template("Key"), CATALOGUE.replace(": de", ": fr"), "old.po is for fr"),
        ("po", CATALOGUE.replace(": de", ": fr"), CATALOGUE, "new.po is for fr"),
        ("po", template("Key"), "<<<<<<< HEAD\n" + CATALOGUE, "old.po is not a valid PO"),
        ("xlf", XLIFF, XLIFF.replace("<file", '<file target-language="fr"'), "is for fr"),
        ("po", template("Key"), CATALOGUE + '\n#~ msgid "Cut"\n', "lacks its msgstr"),
        ("xlf", XLIFF, XLIFF[:-3], "not well-formed"),
        ("xlf", XLIFF, xliff(version="2.0"), "versions of XLIFF differ"),
    ],
)
def test_what_cannot_be_merged_is_left_alone(suffix, new, old, message):
    with pytest.raises(UserError, match=message):
        merged(new, old, suffix, never)
    assert contents(".") == {f"new.{suffix}": new, f"old.{suffix}": old}


def test_translations_far_from_a_new_entry_still_reach_the_translator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = "".join(f'msgid "Old {n}"\nmsgstr "Alt {n}"\n\n' for n in range(10))
    (tmp_path / "de.po").write_text(old + 'msgid "New"\nmsgstr ""\n')
    given = []
    translate_with("de.po", "de.po", lambda x: given.extend(x) or shout(x), OPTIONS)
    assert [len(document) for document in given] == [6, 5]
    assert [sentence.target for sentence in given[0]] == [f"Alt {n}" for n in range(6)]
    assert old in (tmp_path / "de.po").read_text()
