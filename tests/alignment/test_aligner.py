import math
import random

import numpy as np
import pytest

from docmt_tf.alignment import lattice
from docmt_tf.alignment.band import Band, find_anchors
from docmt_tf.alignment.beads import SHAPES, Bead, Text
from docmt_tf.alignment.lexicon import stems_of
from docmt_tf.alignment.pairs import pair_of, sure_runs
from tests.alignment.texts import kept_beads, parallel, sides, speech_times, thinned


def accuracy(pairs, here, there, times=((), ()), translation=()):
    """The lower of precision and recall, when each side has the pairs of those numbers."""
    source = Text([[pairs[index][0] for index in here]], times[0])
    target = Text([[pairs[index][1] for index in there]], times[1])
    beads = kept_beads(source, target, translation)
    right = sum([here[i] for i in x.source] == [there[i] for i in x.target] for x in beads)
    return right / max(len(beads), len(set(here) & set(there)))


@pytest.mark.parametrize("seed", range(2))
def test_missing_sentences_are_skipped_without_a_shared_word(seed):
    here, there = thinned(range(200), seed), thinned(range(200), seed + 10)
    assert accuracy(parallel(200, seed), here, there) > 0.93


@pytest.mark.parametrize(
    ("here", "there"),
    [
        (range(500), [*range(120), *range(380, 500)]),
        (range(200, 350), range(500)),
        ([*range(300, 360), *range(150)], [*range(150), *range(400, 500)]),
        (
            [*range(80), *range(300, 330), *range(80, 160)],
            [*range(80), *range(400, 430), *range(80, 160)],
        ),
    ],
    ids=["dropped chapter", "excerpt", "preface and appendix", "replaced passage"],
)
def test_long_stretches_may_be_missing(here, there):
    assert accuracy(parallel(500, 3), here, there) > 0.95


def test_split_and_joined_sentences_are_found():
    source, target = sides(parallel(120, 4))
    source[30:32], target[80:83] = [" ".join(source[30:32])], [" ".join(target[80:83])]
    beads = kept_beads(Text([source]), Text([target]))
    assert [(x.source, x.target) for x in beads if x.shape != (1, 1)] == [
        (range(30, 31), range(30, 32)),
        (range(79, 82), range(80, 81)),
    ]


@pytest.mark.parametrize(
    "clock",
    [
        lambda ms: ms + 95_000,
        lambda ms: ms * 25 / 23.976,
        lambda ms: ms + 4000 * math.sin(ms / 100_000),
        lambda ms: ms + 30_000 * (ms > 300_000),
    ],
    ids=["offset", "frame rate", "drift", "cut"],
)
def test_times_decide_where_the_text_cannot(clock):
    pairs, times = [("It is so.", "Это так.")] * 120, speech_times(120, 5)
    here, there = thinned(range(120), 6), thinned(range(120), 7)
    both = [times[i] for i in here], [tuple(map(clock, times[i])) for i in there]
    assert accuracy(pairs, here, there) < 0.5 < 0.9 < accuracy(pairs, here, there, both)


def test_equal_times_do_not_make_unrelated_texts_a_translation():
    (source, _), (_, target) = sides(parallel(150, 8)), sides(parallel(150, 9))
    times = speech_times(150, 10)
    assert len(kept_beads(Text([source], times), Text([target], times))) < 15


def test_a_translation_decides_where_lengths_cannot():
    pairs = parallel(40, 11, lengths=(6, 6))
    here, there = thinned(range(40), 12, 0.2), thinned(range(40), 13, 0.2)
    translation = [pairs[index][1] for index in here]
    with_model = accuracy(pairs, here, there, translation=translation)
    assert accuracy(pairs, here, there) < 0.6 < 0.9 < with_model


def test_names_numbers_and_cognates_share_stems():
    english = stems_of("Zoë photographed 10,000 elephants in Africa?")
    german = stems_of("Fotografierte Zoe in Afrika 10.000 Elefanten?")
    assert sorted(english) == sorted(german)
    assert stems_of("DNA猫3匹") == ["dna", "猫", "3", "匹"]


@pytest.mark.parametrize("seed", range(20))
def test_beads_never_overlap_or_cross_whatever_the_input(seed):
    chance = random.Random(seed)
    lines = ["Yes.", "1", "…", "猫。", "Да, да!", "<i>x</i>", "Word " * 200, "A b c, d?"]
    texts = []
    for _ in range(2):
        sentences = chance.choices(lines, k=chance.choice([1, 2, 9, 20]))
        times = [(chance.choice([0, 5000]), chance.choice([0, 9000])) for _ in sentences]
        texts.append(Text([sentences], times if seed % 2 else ()))
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        beads = kept_beads(*texts)
    for side, text in enumerate(texts):
        used = [index for bead in beads for index in bead[side]]
        assert used == sorted(set(used) & set(range(len(text.sentences))))
    assert all(bead.probability < 1.001 for bead in beads)


@pytest.mark.parametrize("seed", range(5))
def test_paths_weigh_the_same_from_either_end(seed):
    chance = np.random.default_rng(seed)
    rows, columns = (np.sort(chance.choice(size, 6, replace=False)) for size in (90, 140))
    band = Band.around(list(zip(rows, columns, strict=True)), 90, 140)
    scores = chance.normal(-3, 2, (len(SHAPES) + 1, band.size))
    forward = lattice._sweep(band, scores, -3)[1]
    backward = lattice._sweep(band.reversed(), lattice._reversed(band, scores), -3)[1]
    assert np.isfinite(forward)
    assert forward == pytest.approx(backward, abs=1e-3)


@pytest.mark.parametrize("anchors", [lambda n: [], lambda n: [(n // 2, 5), (n // 2 + 1, n)]])
def test_the_search_grows_with_the_length_not_its_square(anchors):
    small, large = (Band.around(anchors(n), n, 2 * n).size for n in (1000, 10_000))
    assert large < 12 * small


def test_stray_matches_are_no_anchors():
    course = [(index, index + 50) for index in range(0, 100, 5)]
    assert find_anchors([*course, (7, 300), (8, 301), (120, 900)]) == course


def runs_of(source, target, beads):
    runs = sure_runs(beads, Text(source), Text(target))
    return [[bead.source.start for bead in run] for run in runs]


def one_to_one(source, target, probability=1.0):
    return Bead(range(source, source + 1), range(target, target + 1), probability)


def test_every_kind_of_gap_ends_a_run():
    source, target = sides(parallel(9, 14))
    beads = [one_to_one(0, 0), one_to_one(1, 1), one_to_one(2, 2, 0.6), one_to_one(3, 3)]
    beads += [one_to_one(4, 5), one_to_one(5, 6), one_to_one(6, 7)]
    assert runs_of([source[:6], source[6:]], [target], beads) == [[0, 1], [3], [4, 5], [6]]
    assert runs_of([source[:1], source[1:]], [target], [Bead(range(2), range(1))]) == []


def test_untranslated_text_is_dropped_but_a_name_is_not():
    licence = "You may copy this book and give it away."
    source = ["Hello there.", "Emo!", licence, "Section A.", licence, "1984", "Good night."]
    target = ["Guten Tag.", "Emo!", licence, "Section A.", licence, "1984", "Gute Nacht."]
    assert runs_of([source], [target], [one_to_one(i, i) for i in range(7)]) == [[0, 1], [5, 6]]


def test_tags_stay_only_if_both_sides_have_them():
    source, target = Text([["A <b>red</b> car."]]), Text([["Ein <b>rotes</b> Auto.", "Ein Auto."]])
    assert pair_of(one_to_one(0, 0), source, target).source == "A <b>red</b> car."
    assert pair_of(one_to_one(0, 1), source, target).source == "A red car."


def test_decomposed_accents_add_no_length():
    assert Text([["Grün.", "Gru\u0308n."]]).lengths == [5, 5]
