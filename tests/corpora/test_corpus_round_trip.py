"""Random documents, written in every format and saved in many ways, come back the same."""

import gzip
import random
from xml.sax.saxutils import escape

import pytest

from docmt_tf.storage import text_file
from tests.corpora.corpus_samples import pairs, write_corpus

WORDS = ["lamp", "Tür", "Łódź", "語", "🦊", "R&D", "a<b", "&amp;", '"so"', "</s>", "BREAK"]


def side(document, index):
    return [pair[index] for pair in document]


def marked_lines(documents, opening):
    return [
        [
            line
            for number, document in enumerate(documents)
            for line in [opening.format(number), *side(document, index)]
        ]
        for index in (0, 1)
    ]


def segments(sentences):
    return "".join(f'<seg id="{n}">{escape(text)}</seg>' for n, text in enumerate(sentences))


def id_lines(documents):
    return [f"talk{number}" for number, document in enumerate(documents) for _ in document]


def as_id_file(documents):
    every_pair = [pair for document in documents for pair in document]
    return [side(every_pair, 0), side(every_pair, 1), id_lines(documents)]


def as_sgml(documents):
    return [
        ["<mteval>", *(f"<doc>{segments(side(d, index))}</doc>" for d in documents), "</mteval>"]
        for index in (0, 1)
    ]


def as_wmt_xml(documents):
    layout = '<doc><src lang="en">{}</src><ref lang="de">{}</ref></doc>'
    body = [layout.format(segments(side(d, 0)), segments(side(d, 1))) for d in documents]
    return [["<dataset>", *body, "</dataset>"]]


def as_tmx(documents):
    layout = '<tu><tuv lang="en"><seg>{}</seg></tuv><tuv lang="de"><seg>{}</seg></tuv></tu>'
    body = [layout.format(*map(escape, pair)) for document in documents for pair in document]
    return [['<tmx><header srclang="en"/><body>', *body, "</body></tmx>"], [], id_lines(documents)]


WRITERS = {
    "blank lines": lambda documents: marked_lines(documents, ""),
    "d markers": lambda documents: marked_lines(documents, "<d>"),
    "talk tags": lambda documents: marked_lines(documents, "<url>{}</url>"),
    "europarl": lambda documents: marked_lines(documents, "<CHAPTER ID={}>"),
    "id file": as_id_file,
    "sgml": as_sgml,
    "wmt xml": as_wmt_xml,
    "tmx": as_tmx,
}


def random_pair(rng):
    source, target = (" ".join(rng.choices(WORDS, k=rng.randint(1, 4))) for _ in range(2))
    return rng.choice([(source, target)] * 6 + [(source, ""), ("", target)])


def save(lines, rng):
    line_end = rng.choice(["\n", "\r\n", "\r"])
    text = line_end.join(lines) + line_end * rng.randint(0 if lines[-1] else 1, 1)
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return rng.choice([data, gzip.compress(data)])


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("seed", range(8))
def test_documents_come_back_the_same(tmp_path, monkeypatch, writer, seed):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 151)  # Tags and letters straddle blocks.
    rng = random.Random(seed)
    documents = [[random_pair(rng) for _ in range(rng.randint(1, 6))] for _ in range(5)]
    if writer == "blank lines":  # Blanks on both sides would pass for a boundary that has slipped.
        documents = [[(source or "lamp", target) for source, target in d] for d in documents]
    contents = [save(lines, rng) if lines else None for lines in WRITERS[writer](documents)]
    assert pairs(write_corpus(tmp_path, *contents)) == documents
