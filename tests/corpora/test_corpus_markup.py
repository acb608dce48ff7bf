import dataclasses

import pytest

from docmt_tf.errors import UserError
from tests.corpora.corpus_samples import ids, pairs, write_corpus


def sgml(*documents):
    body = "".join(f'<doc docid="{name}">\n{segments}\n</doc>\n' for name, segments in documents)
    return f'<srcset setid="sample">\n{body}</srcset>\n'


def tmx(*units, srclang="en", prolog=""):
    def variants(unit):
        return "".join(f'<tuv xml:lang="{code}"><seg>{unit[code]}</seg></tuv>' for code in unit)

    body = "".join(f"<tu>{variants(unit)}</tu>\n" for unit in units)
    return f'{prolog}<tmx version="1.4"><header srclang="{srclang}"/>\n<body>{body}</body></tmx>'


WMT = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="sample"><collection id="news">
  <doc id="lamp">
    <src lang="en"><p><seg id="1">a</seg><seg id="2">b</seg></p><p><seg id="3">c</seg></p></src>
    <hyp lang="de"><p><seg id="1">machine</seg></p></hyp>
    <ref lang="de" translator="A"><p><seg id="1">x</seg><seg id="3">z</seg></p></ref>
    <ref lang="de" translator="B"><p><seg id="1">other</seg></p></ref>
  </doc>
  <doc id="suite"><src lang="en"><p><seg id="1">d</seg></p></src></doc>
</collection></dataset>
"""


@pytest.mark.parametrize(
    ("segment", "sentence"),
    [
        ("<seg id=1> R&D &amp; B&B </seg>", "R&D & B&B"),
        ("<SEG>x<y, <unk> and 3 > 2</SEG>", "x<y, <unk> and 3 > 2"),
        ("<seg>?page=1&region=2 &#252; &amp;lt;</seg>", "?page=1&region=2 ü &lt;"),
        ("<p><seg>one\n   two</seg></p>", "one two"),
        ("<seg><![CDATA[a &amp; b]]></seg>", "a &amp; b"),
        ('<seg id="1"/>', ""),
        ("<title>Q&A</title><!-- <seg>old</seg> --><seg>new</seg>", "new"),
    ],
)
def test_segments_need_not_be_well_formed(tmp_path, segment, sentence):
    source = sgml(("lamp", segment + "\n<seg>b</seg>"))
    files = write_corpus(tmp_path, source, sgml(("lamp", "<seg>x</seg><seg>y</seg>")))
    assert pairs(files) == [[(sentence, "x"), ("b", "y")]]
    assert ids(files) == ["lamp"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (sgml(("desk", "<seg>x</seg>")), "source has document 'lamp'.*target has document 'desk'"),
        (sgml(("lamp", "<seg>x</seg><seg>y</seg>")), "with 1 segments.*with 2 segments at line 2"),
        (sgml(), "target has no more documents"),
        (sgml(("lamp", "<seg>x\n<seg>y</seg>")), "target, line 3: this <seg> is never closed"),
        ("<refset>\n<seg>x</seg>", "target, line 2: this <seg> is outside"),
        ('<refset><doc docid="lamp"><seg>x</seg>', "target ends inside document 'lamp'"),
        ("x", "same format"),
    ],
)
def test_faulty_segments_are_explained(tmp_path, target, message):
    with pytest.raises(UserError, match=message):
        pairs(write_corpus(tmp_path, sgml(("lamp", "<seg>a</seg>")), target))


def test_wmt_xml_aligns_the_first_reference_by_id_and_logs_the_rest(tmp_path, caplog):
    files = write_corpus(tmp_path, WMT)
    assert pairs(files) == [[("a", "x"), ("b", ""), ("c", "z")]]
    assert "1 documents without a reference, the first being 'suite'" in caplog.text
    assert "1 further references" in caplog.text
    assert ids(files) == ["lamp"]
    assert pairs(files, source_language="de") == [[("x", "a"), ("", "b"), ("z", "c")]]


def test_a_file_with_both_languages_may_be_its_own_target(tmp_path):
    files = write_corpus(tmp_path, WMT, "x")
    assert ids(dataclasses.replace(files, target=files.source)) == ["lamp"]
    with pytest.raises(UserError, match="Leave out the target file"):
        ids(files)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WMT[:-30], "source is not well-formed XML.*line 9"),
        (WMT.replace(">b<", ">R&D<"), "not well-formed XML.*line 4"),
        (WMT.replace(">b<", ">&nbsp;<"), "nbsp.*line 4"),
        (WMT.replace('"3">z', '"4">z'), "line 6: segment 4 of this reference"),
        (WMT.replace('"2">b', '"1">b'), "line 4: segment 1 is repeated"),
        (WMT.replace("src", "hyp"), "line 3: this <doc> has no <src>"),
        (WMT.replace("ref", "hyp"), "no translations: its only language is en"),
        (tmx(), "no sentences"),
    ],
)
def test_faulty_xml_is_explained(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        pairs(write_corpus(tmp_path, content))


def test_tmx_drops_formatting_codes_and_keeps_incomplete_units_in_place(tmp_path, caplog):
    bold = "<bpt>&lt;b></bpt>a<ept>&lt;/b></ept> <hi>lamp</hi><!-- sic -->."
    prolog = '<?xml version="1.0" encoding="UTF-16"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
    content = tmx({"de": "x", "en": bold}, {"en": "b"}, prolog=prolog).encode("utf-16")
    assert pairs(write_corpus(tmp_path, content)) == [[("a lamp.", "x"), ("b", "")]]
    assert "1 units lack" in caplog.text
    assert "read as one document" in caplog.text


@pytest.mark.parametrize(
    ("codes", "srclang", "source", "target", "expected"),
    [
        ("de EN-US", "en-us", None, None, ("EN-US", "de")),
        ("en de", "en", None, "en", ("de", "en")),
        ("en de", "*all*", "de", None, ("de", "en")),
        ("en-GB de_DE fr", "en", None, "de", ("en-GB", "de_DE")),
        ("en de fr", "en", "FR", "de-AT", ("fr", "de")),
        ("en-US en-GB", "en", "en-gb", "en_US", ("en-GB", "en-US")),
    ],
)
def test_languages_choose_the_sides(tmp_path, codes, srclang, source, target, expected):
    files = write_corpus(tmp_path, tmx({code: code for code in codes.split()}, srclang=srclang))
    assert pairs(files, source_language=source, target_language=target) == [[expected]]


@pytest.mark.parametrize(
    ("codes", "srclang", "target", "message"),
    [
        ("en de fr", "en", None, "not clear.*--target_language to two of: de, en, fr"),
        ("en de", "*all*", None, "not clear"),
        ("en de", "en", "it", "nothing in both en and it.*: de, en"),
        ("en pt-BR pt-PT", "en", "pt", "several variants of pt"),
    ],
)
def test_an_unclear_choice_lists_the_languages(tmp_path, codes, srclang, target, message):
    files = write_corpus(tmp_path, tmx(dict.fromkeys(codes.split(), "a"), srclang=srclang))
    with pytest.raises(UserError, match=message):
        pairs(files, target_language=target)


@pytest.mark.parametrize("is_external", [True, False])
def test_declared_entities_are_never_expanded(tmp_path, is_external):
    (tmp_path / "other").write_text("other text")
    definition = f'SYSTEM "{(tmp_path / "other").as_uri()}"' if is_external else '"other text"'
    prolog = f"<!DOCTYPE corpus [<!ENTITY other {definition}>]>"
    with pytest.raises(UserError, match="line 2: custom entities such as &other;"):
        pairs(write_corpus(tmp_path, tmx({"en": "&other;", "de": "x"}, prolog=prolog)))
    side = prolog + sgml(("lamp", "<seg>&other;</seg>"))
    assert pairs(write_corpus(tmp_path, side, side)) == [[("&other;", "&other;")]]


def test_an_entity_bomb_is_refused(tmp_path):
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(7))
    prolog = f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{levels}]>'
    with pytest.raises(UserError, match="entit"):
        pairs(write_corpus(tmp_path, tmx({"en": "&e7;", "de": "x"}, prolog=prolog)))
