import pytest

from docmt_tf.corpora.corpus import read_corpus
from docmt_tf.errors import UserError
from tests.corpora.corpus_samples import ids, pairs, write_corpus

TWO_DOCUMENTS = [[("a", "x"), ("b", "y")], [("c", "z")]]


def test_blank_lines_on_both_sides_end_documents(tmp_path, caplog):
    files = write_corpus(tmp_path, "\na\nb\n \n\nc\n\n\n", "\nx\ny\n\n\t\nz")
    assert pairs(files) == TWO_DOCUMENTS
    assert ids(files) == ["1", "2"]
    assert not caplog.records


@pytest.mark.parametrize("stray", ["\r", "\x85", "\f", "\u2028"])
def test_a_stray_line_break_is_a_space(tmp_path, stray):
    assert pairs(write_corpus(tmp_path, f"a{stray}b\nc\n", "x\ny\n")) == [
        [("a b", "x"), ("c", "y")]
    ]


def test_a_line_blank_on_one_side_keeps_its_place(tmp_path, caplog):
    files = write_corpus(tmp_path, "a\n\nc", "x\ny\nz")
    assert pairs(files) == [[("a", "x"), ("", "y"), ("c", "z")]]
    assert "one side only, the first being line 2" in caplog.text


def test_a_boundary_on_different_lines_is_refused(tmp_path):
    source = "Hello.\n\nIt is a very long way home.\nYes.\nGood night to you all.\n"
    target = "Hallo.\nDer Weg nach Hause ist sehr weit.\nJa.\n\nGute Nacht euch allen.\n"
    with pytest.raises(UserError, match=r"out of step from line 2, .* to line 4"):
        pairs(write_corpus(tmp_path, source, target))


def test_a_sentence_missing_on_each_side_is_no_slip_if_the_pairs_between_fit(tmp_path):
    source = "Hello.\n\nIt is a very long way home.\nYes.\nGood night to you all.\n"
    target = "Hallo.\nAch.\nDer Weg nach Hause ist sehr weit.\nJa.\n\n"
    assert len(pairs(write_corpus(tmp_path, source, target))[0]) == 5


def test_a_corpus_without_boundaries_is_one_document_with_a_warning(tmp_path, caplog):
    assert len(pairs(write_corpus(tmp_path, "a\nb\n", "x\ny\n"))) == 1
    assert "read as one document" in caplog.text
    assert "--train_docids=sentences" in caplog.text


def test_sentences_only_makes_each_pair_a_document_silently(tmp_path, caplog):
    files = write_corpus(tmp_path, "a\nb\n\nc", "x\ny\n\nz", sentences_only=True)
    assert pairs(files) == [[("a", "x")], [("b", "y")], [("c", "z")]]
    assert not caplog.records


def test_an_id_file_decides_alone(tmp_path):
    files = write_corpus(tmp_path, "a\n\nb\nc\nd\n", "x\n\ny\nz\nw\n", "p\np\np \nq\np\n\n")
    assert pairs(files) == [[("a", "x"), ("", ""), ("b", "y")], [("c", "z")], [("d", "w")]]
    assert ids(files) == ["p", "q", "p"]


def test_an_id_file_overrules_markers(tmp_path):
    files = write_corpus(tmp_path, "<d>\na\n<d>\nb\nc", "<d>\nx\n<d>\ny\nz", "p\np\nq")
    assert pairs(files) == TWO_DOCUMENTS


@pytest.mark.parametrize("opening", ["<d>\n", "\ufeff<D> \n", ""])
def test_d_markers(tmp_path, opening):
    files = write_corpus(tmp_path, opening + "a\n\nb\n\ufeff<d>\nc", opening + "x\n\ny\n<d>\nz")
    assert pairs(files) == TWO_DOCUMENTS


def test_text_that_resembles_markup_stays_text(tmp_path):
    lines = ["<i>Now</i>", "<P>", "<title>Home</title>", "Use <d> here."]
    files = write_corpus(tmp_path, "\n".join(lines), "\n".join(lines))
    assert next(read_corpus(files)).source == tuple(lines)


@pytest.mark.parametrize(("opening", "closing"), [("", ""), ('<doc docid="{}">\n', "</DOC>\n")])
def test_talks_with_unequal_metadata(tmp_path, opening, closing):
    def talk(number, text, credits=""):
        return (
            f"{opening.format(number)}<url>lamps</url>\n<keywords>light</keywords>\n"
            f"<speaker>Ann</speaker>\n<talkid>{number}</talkid>\n<TITLE>Lamps</TITLE>\n"
            f" <description>On lamps</description> \n{text}\n{credits}{closing}"
        )

    credits = '<reviewer></reviewer>\n<translator href="ben">Ben</translator>\n'
    target = talk(7, "x\ny", credits) + talk(9, "<i>z</i>", credits)
    files = write_corpus(tmp_path, talk(7, "a\nb") + talk(9, "c"), target)
    assert pairs(files) == [[("a", "x"), ("b", "y")], [("c", "<i>z</i>")]]
    assert ids(files) == ["7", "9"]


def test_a_europarl_document_is_a_chapter(tmp_path):
    layout = '<CHAPTER ID=4>\n{}\n<SPEAKER ID=1 NAME="{}">\n{}\n<P>\n<chapter id="5">\n{}\n<p>\n'
    source, target = layout.format("a", "Chair", "b", "c"), layout.format("x", "Vorsitz", "y", "z")
    files = write_corpus(tmp_path, source, target)
    assert pairs(files) == TWO_DOCUMENTS
    assert ids(files) == ["4", "5"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (("a\nb\nc\n", "x\ny\n"), "source is longer than .*target: its line 3"),
        (("a\n", "x\n\ny\n"), "target is longer than .*source: its line 3"),
        (("<d>\na\n<d>\nb", "<d>\nx\ny\n<d>"), "source and .*target disagrees: line 3"),
        (("a\nb", "<d>\nx"), "source and .*target disagrees: line 1"),
        (("<talkid>1</talkid>\na", "<talkid>2</talkid>\nx"), "disagrees: line 1"),
        (("<CHAPTER ID=1>\na\n<P>\nb", "<CHAPTER ID=1>\nx\ny\n<P>"), "disagrees: line 3"),
        (("a\nb", "x\ny", "p"), "docids has no id on line 2.*source and .*target"),
        (("a\nb", "x\ny", "\np"), "docids has no id on line 1"),
        (("a", "x", "p\np"), "docids is longer than .*source and .*target: line 2"),
        (("<d>\na", "<CHAPTER ID=1>\nx"), "same format"),
        (("a", "<tmx></tmx>"), "target is TMX"),
        (("a",), "--train_target"),
        (("a", ""), "target is empty"),
        ((" ", "\n"), "no sentences in .*source and .*target"),
        (("1\n00:00:01,000 --> 00:00:02,000\nHi", "x"), "source is a subtitle file"),
        (('<?xml version="1.0"?>\n<xliff/>',), "source is XML of an unknown kind"),
    ],
)
def test_a_faulty_corpus_is_explained(tmp_path, contents, message):
    with pytest.raises(UserError, match=message):
        pairs(write_corpus(tmp_path, *contents))


def test_documents_come_before_the_files_are_read_to_their_ends(tmp_path):
    documents = read_corpus(write_corpus(tmp_path, "a\n\nb\n\nc\nd", "x\n\ny\n\nz"))
    assert next(documents).source == ("a",)
    with pytest.raises(UserError, match="line 6"):
        list(documents)


def test_the_encoding_applies_to_every_file(tmp_path):
    files = write_corpus(tmp_path, *(letter.encode("cp437") for letter in "äöü"))
    (document,) = read_corpus(files, encoding="cp437")
    assert (document.source, document.target, document.id) == (("ä",), ("ö",), "ü")
