from pathlib import Path

import pytest

from docmt_tf.documents import Hint, Mark, Translation
from docmt_tf.errors import UserError
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.review import memory as memory_module
from docmt_tf.files.review.memory import Memory
from docmt_tf.files.review.review_file import Row, review_text
from tests.files.file_helpers import write
from tests.files.formats.helpers import layout_of, xliff


def tmx(*units):
    def unit(source, target, attributes=""):
        sides = (("EN-US", source), ("de-DE", target))
        variants = "".join(f'<tuv xml:lang="{code}"><seg>{x}</seg></tuv>' for code, x in sides)
        return f"<tu {attributes}>{variants}</tu>\n"

    return f"<tmx><header/><body>\n{''.join(unit(*x) for x in units)}</body></tmx>"


def memory_of(cache=None, **files):
    paths = [write(name.replace("_", "."), text) for name, text in files.items()]
    return Memory.load(paths, "en", "de", cache)


def recalled(memory, *sentences):
    return [getattr(x, "target", None) for x in memory.recalled([*sentences, Mark.END])][:-1]


def through(memory, text, input_format):
    layout = layout_of(text, input_format)
    found = [[x or "?" for x in recalled(memory, *document)] for document in layout.documents]
    return layout.render(found, Placer(lambda pairs: [memory.stretches(*x) for x in pairs]))


def test_only_what_a_person_has_approved_is_used():
    def unit(source, attributes):
        return f"<trans-unit><source>{source}</source><target {attributes}>Ja</target></trans-unit>"

    segment = "<unit><segment {}><source>{}</source><target>Ja</target></segment></unit>".format
    memory = memory_of(
        a_tmx=tmx(
            ("A", "Ja"),
            ("B", "Ja", 'creationid="MT!"'),
            ("C", "Ja", 'creationid="MT!" changeid="x"'),
        ),
        a_xlf=xliff(
            unit("D", ""), unit("E", 'state="needs-review-translation"'), unit("F", 'state="final"')
        ),
        b_xlf=xliff(
            segment('state="initial"', "G"), segment('state="reviewed"', "H"), version="2.0"
        ),
        a_po='msgid "J"\nmsgstr "Ja"\n\n#, fuzzy\nmsgid "K"\nmsgstr "Ja"\n\nmsgid "N"\nmsgstr ""\n',
    )
    assert [name for name in "ABCDEFGHJKN" if recalled(memory, name) == ["Ja"]] == list("ACDFHJ")


def test_the_first_file_wins_and_within_it_the_same_neighbour():
    units = [("A lamp.", "Eine Lampe."), ("It is old.", "Sie ist alt.")]
    units += [("A table.", "Ein Tisch."), ("It is old.", "Er ist alt.")]
    memory = memory_of(a_tmx=tmx(*units), b_tmx=tmx(("A lamp.", "Ein Licht.")))
    assert recalled(memory, "A lamp.", "It is old.") == ["Eine Lampe.", "Sie ist alt."]
    assert recalled(memory, "A chair.", "It  is old.") == [None, "Er ist alt."]


def test_a_close_match_goes_before_its_sentence():
    units = [("Click the red button to save.", "Speichern."), ("Click the door.", "Tür.")]
    memory = memory_of(a_tmx=tmx(*units))
    sentences = ["Click the blue button to save.", units[0][0], "Click the wall.", "A b c d e f."]
    found = list(memory.hinted(sentences))
    assert found == [units[0][0], *sentences]
    assert [(at, x.target) for at, x in enumerate(found) if isinstance(x, Hint)] == [
        (0, "Speichern.")
    ]


def test_tags_go_where_the_memory_has_them():
    bold = '<bpt i="1">&lt;b></bpt>{}<ept i="1">&lt;/b></ept>'.format
    source = f'Send <ph x="1"/> the {bold("map")} of <ph x="2"/> now.'
    target = f'Schick von <ph x="2"/> {bold("nun die Karte")} an <ph x="1"/>.'
    memory = memory_of(a_tmx=tmx((source, target)))
    text = "Use `x` here. Send `a` the **map** of `b` now."
    assert through(memory, text, "markdown").endswith("Schick von `b` **nun die Karte** an `a`.")


def test_a_catalogues_message_matches_as_written_and_in_any_file():
    po = 'msgid "&Copy %s. It is safe."\nmsgstr "%s &kopieren. Es ist sicher."\n'
    memory = memory_of(a_po=po)
    assert through(memory, '["Copy {file}."]', "json") == '["{file} kopieren."]'
    assert recalled(memory, "&Copy %s. It is safe.") == ["%s &kopieren. Es ist sicher."]


def test_sentences_that_were_translated_as_one_match_only_together():
    memory = memory_of(a_tmx=tmx(("It rains. We stay.", "Bei Regen bleiben wir hier.")))
    assert through(memory, "<p>It rains. We stay.", "html") == "<p>Bei Regen bleiben wir hier."
    assert recalled(memory, "It rains.", "We go.") == [None, None]


@pytest.mark.parametrize("name", ["review.xlf", "review.tmx"])
def test_a_review_file_comes_back_as_a_memory_of_its_corrections(name):
    pairs = {"A <lamp> & {3}.": "{3} & <Lampe>.", "Untouched.": "Entwurf.", "Given.": "Gegeben."}
    rows = [
        Row('a"b.md', "line 1", source, Translation(target, (), 0.5, (), source == "Given."))
        for source, target in pairs.items()
    ]
    text = review_text(name, rows, "en", "de").replace("Lampe", "Leuchte")
    memory = memory_of(**{name: text})
    assert recalled(memory, *pairs) == ["{3} & <Leuchte>.", None, "Gegeben."]


def test_a_file_is_indexed_once_until_it_changes(monkeypatch):
    memory_of(Path("cache"), a_tmx=tmx(("A", "Eins")))
    assert recalled(memory_of(Path("cache"), a_tmx=tmx(("A", "Zwei"))), "A") == ["Zwei"]
    monkeypatch.setattr(memory_module, "read_units", None)
    assert recalled(memory_of(Path("cache"), a_tmx=tmx(("A", "Eins"))), "A") == ["Eins"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.tmx", tmx(("A", "B"), ("C", "<b>")), r"a.tmx is not well-formed.*line 3"),
        ("a.tmx", tmx(("A", "B")).replace("de-DE", "fr"), "no unit in en and de.*EN-US, fr"),
        (
            "a.xlf",
            xliff("<trans-unit/>").replace("<file", "<file target-language='fr'"),
            "has fr as",
        ),
        ("a.xlf", "<tmx/>", "not XLIFF"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nwords\n', r"a.po is not a valid PO file.*line 3"),
        ("a.csv", "a,b", "must be TMX, XLIFF or PO"),
    ],
)
def test_a_damaged_memory_is_named(name, text, words):
    with pytest.raises(UserError, match=words):
        memory_of(**{name: text})
