import random
import zlib

import pytest

from docmt_tf import Glossary, UserError
from docmt_tf.languages.record import language_of

TERMS = [("lamp", "Leuchte"), ("Pebble", ""), ("nuts, bolts", "Schrauben für Türen")]
ROWS = 'lamp,Leuchte\nPebble,\n"nuts, bolts",Schrauben für Türen\n'
TABBED = "lamp\tLeuchte\nPebble\nnuts, bolts\tSchrauben für Türen"
SEMICOLONS = "lamp;Leuchte\nPebble;\nnuts, bolts;Schrauben für Türen\n"


def read(tmp_path, content, name="terms.csv", languages=("en", "de")):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Glossary.load(tmp_path / name, *languages).terms


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        TABBED,
        SEMICOLONS,
        ROWS.replace("\n", "\r\n").encode("utf-8-sig"),
        ROWS.replace("\n", "\r"),
        TABBED.encode("utf-16"),
        SEMICOLONS.encode("cp1252"),
        "English,German,Source\n" + ROWS.replace("\n", ',"a note;\nof; two lines"\n'),
        "sep=;\n" + SEMICOLONS,
        "Source,Target\n" + ROWS,
        "en-US;de-DE\n" + SEMICOLONS,
        "English\tDeutsch\n" + TABBED,
        "Our terms,\n,\nTerm,Translation\n" + ROWS + ",\n\n",
        "Our terms\nSource term (EN);Target term (DE)\n" + SEMICOLONS,
        ' lamp , Leuchte \nPebble\n\n"nuts,  bolts", Schrauben für Türen',
        ROWS.replace("\n", ",EN,DE\n"),
        "".join(f";{row}\n" for row in SEMICOLONS.splitlines()),
        "Note;German;French;English\nx;Leuchte;lampe;lamp\n;;;Pebble\n"
        ";Schrauben für Türen;;nuts, bolts",
    ],
    ids=lambda content: str(zlib.crc32(repr(content).encode())),
)
def test_a_table_as_people_save_it(content, tmp_path):
    assert read(tmp_path, content) == TERMS


@pytest.mark.parametrize(
    "content",
    [
        "No,English word,German translation\n1,door,Tür",
        "ID,en,de,fr\n1,door,Tür,porte",
        "Term [en];Note [en];Term [de];Note [de]\ndoor;of a room;Tür;feminine",
        "term_de,term_en,Part of speech\nTür,door,noun",
        "Source (German),Target (English)\nTür,door",
        "English (US),German (Germany),German (deprecated)\ndoor,Tür,Pforte",
        "Begriff;Übersetzung;Kommentar\ndoor;Tür;",
        "Exported,2026-03-01\nTerm,Deutsch\ndoor,Tür",
        "en,de-CH,de\ndoor,Türe,Tür",
        "en,fr,de,it\ndoor,porte,Tür,porta\ncup,tasse,,tazza\n,lit,Bett,",
        "door,porte,en,fr\ndoor,Tür,EN-GB,DE\nTor,gate,de,en",
        "Source,Target,Source language,Target language\ndoor,porte,en,fr\ndoor,Tür,English,German",
        "en,de,Status\ndoor,Pforte,Deprecated\ndoor,Tür,approved",
        "en,de,Forbidden,Case\ndoor,Pforte,yes,no\ndoor,Tür,no,no",
        "door,Tür",
    ],
)
@pytest.mark.parametrize("name", ["terms.csv", "terms.txt"])
def test_the_right_columns_and_rows_are_read(content, name, tmp_path):
    assert read(tmp_path, content, name) == [("door", "Tür")]


@pytest.mark.parametrize(
    "header",
    ["en,pt-PT,pt-BR", "English,pt,pt_br", "English,Portuguese (Portugal),Portuguese (Brazil)"],
)
def test_a_region_chooses_its_column(header, tmp_path):
    table = f"{header}\ntrain,comboio,trem"
    assert read(tmp_path, table, languages=("en", "pt-BR")) == [("train", "trem")]
    assert read(tmp_path, table, languages=("eng", "pt-PT")) == [("train", "comboio")]


def test_without_languages_a_table_must_leave_one_choice(tmp_path):
    assert read(tmp_path, "ID,English,German\n1,door,Tür", languages=()) == [("door", "Tür")]
    for table in ("en,de,fr\ndoor,Tür,porte", "door,Tür,en,de\ndoor,porte,en,fr"):
        with pytest.raises(UserError, match="--target_language"):
            read(tmp_path, table, languages=())


def test_the_encoding_of_the_input_does_not_garble_utf8(tmp_path):
    for encoding in ("utf-8", "cp850"):
        (tmp_path / "a.csv").write_text(ROWS, encoding)
        assert Glossary.load(tmp_path / "a.csv", encoding="cp850").terms == TERMS


def test_a_list_without_targets_and_a_quote_in_a_tsv(tmp_path):
    assert read(tmp_path, "Pebble\nAcme, Inc.\nHope\n", "a.txt") == [
        ("Pebble", ""),
        ("Acme, Inc.", ""),
        ("Hope", ""),
    ]
    assert read(tmp_path, '"best" buy\tAngebot\n5" disk\tDiskette', "a.tsv") == [
        ('"best" buy', "Angebot"),
        ('5" disk', "Diskette"),
    ]


@pytest.mark.parametrize("row", ["it,es", "source,Quelle", "English,Englisch", "target,Ziel"])
def test_a_first_term_is_not_taken_for_a_header(row, tmp_path):
    assert read(tmp_path, f"{row}\n{ROWS}") == [tuple(row.split(",")), *TERMS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ROWS + ",Tisch\n", "line 4: .*'Tisch' has no source"),
        (ROWS + '"open,offen\n', "line 4: a quote"),
        ("English,French\nlamp,lampe\n", "line 1: the columns are 'English', 'French'"),
        ("en,sv\nlamp,lampa\n", "the columns are 'en', 'sv'"),
        ("French,Polish\nlampe,lampa\n", "the columns are 'French', 'Polish'"),
        ("Source (en),Target (fr)\nlamp,lampe\n", "the columns are"),
        ("Term,Definition\nlamp,a light\n", "the columns are 'Term', 'Definition'"),
        ("en,de-AT,de-CH\nbag,Sackerl,Sack\n", "the columns are"),
        ("7,door,Tür\n8,cup,Tasse\n", "line 1: the columns are '7', 'door', 'Tür'"),
        ("Acme,,a brand\n", "the columns are 'Acme', 'a brand'"),
        ("1,door\n2,cup\n", "the columns are '1', 'door'"),
        ("Key,Wording,Rendering\nk1,door,Tür\n", "the columns are 'Key'"),
        ("door,Tür\nAcme, Inc.,Acme AG\n", "line 2: the columns are"),
        ("door,porte,en,fr\ndoor,porta,EN,IT\n", "has terms for en-fr, en-it"),
        ("door,Tür\ncup -> Tasse\nbed,Bett\n", "line 2: 'cup -> Tasse' has no separator"),
        ("door=Tür\ncup=Tasse\n", "line 1: .* no separator"),
        ("door: Tür\ncup: Tasse\nAcme\n", "line 1: .* no separator"),
        ("| door | Tür |\n| cup | Tasse |\n", "line 1: .* no separator"),
        ('{"door": "Tür", "cup": "Tasse"}', "is JSON"),
        ('[\n  {"source": "door"}\n]', "is JSON"),
        ("a " * 17 + ",b", "line 1: .* over 16 words"),
        ("a," + "b" * 500, "line 1: .* over 500 bytes"),
        ("<?xml version='1.0'?><html/>", "no entries of TBX"),
        ("<martif><termEntry>", "not well-formed"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\xff\x00\x9c", "binary"),
    ],
)
def test_a_fault_is_named(content, message, tmp_path):
    with pytest.raises(UserError, match=f"terms.csv.*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("root", "entry", "language", "group"),
    [
        ("martif", "termEntry", "langSet", "tig"),
        ("tbx xmlns='urn:iso:std:iso:30042:ed-2'", "conceptEntry", "langSec", "termSec"),
    ],
)
def test_tbx_gives_every_source_term_the_preferred_target(
    root, entry, language, group, tmp_path, caplog
):
    def side(code, *terms):
        note = "<termNote type='administrativeStatus'>{}</termNote>"
        groups = (f"<{group}><term>{term}</term>{note.format(x)}</{group}>" for term, x in terms)
        return f"<{language} xml:lang='{code}'>{''.join(groups)}</{language}>"

    german = side(
        "de-DE",
        ("Lampe", "deprecatedTerm-admn-sts"),
        ("Licht", ""),
        ("Leuchte", "preferredTerm-admn-sts"),
    )
    entries = [
        side("fr", ("lampe", "")) + german + side("EN", ("lamp", ""), ("R&amp;D light", "")),
        side("en", ("later", "")),
    ]
    body = "".join(f"<{entry}>{content}</{entry}>" for content in entries)
    text = f"<{root}><text><body>{body}</body></text></{root.split()[0]}>"
    assert read(tmp_path, text, "a.tbx") == [("lamp", "Leuchte"), ("R&D light", "Leuchte")]
    assert "1 entries have no target" in caplog.text


@pytest.mark.parametrize("given", [["lamp"], {"lamp": 1}, {1: "Eins"}, {" ": "leer"}, 3])
def test_a_glossary_of_a_wrong_type_is_refused(given):
    with pytest.raises(UserError, match="glossary"):
        Glossary.of(given)


def test_two_targets_for_a_term_get_a_warning(tmp_path, caplog):
    (tmp_path / "a.csv").write_text(ROWS + "lamp,Strahler\nlamp,Leuchte\n")
    Glossary.of(tmp_path / "a.csv")
    assert "1 term(s) have several targets, such as 'lamp'" in caplog.text


def test_only_the_terms_that_a_text_may_hold_are_sent():
    generator = random.Random(0)
    noise = ["".join(generator.choices("bcdfgklm", k=5)) for _ in range(1000)]
    glossary = Glossary.of(dict.fromkeys([*noise, "City", "red mouse", "blue mouse", "C++"]))
    found = glossary.candidates("Red mice in CITIES write c++.", "en")
    assert [term.source for term in found] == ["City", "red mouse", "C++"]


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("Sleep well, Grace.", "Grace"),
        ("Daisy was at home with Mrs. Thatcher.", "Daisy Thatcher"),
        ("Joy smiled at Mark.", "Joy Mark"),
        ("A dog named Cricket.", "Cricket"),
        ("Sorry, No. Good morning, Germany! Elm Dr. It is near. Fine, Hope you like it.", ""),
        ("Hope is a good thing. Will you come? Mark my words.", ""),
        ("In May we met the Baker at the White House.", ""),
        ("Thank you, Mr. President. Hello, Mom.", ""),
        ("Winter came on Monday.", ""),
    ],
)
def test_what_shows_a_name(sentence, names):
    assert language_of("en").names.found_in(sentence) == set(names.split())
