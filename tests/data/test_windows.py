import random

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.config import ContextConfig
from docmt_tf.data import padded
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.search.schedule import NEVER, in_blocks
from tests.support import random_model


def numbered(sizes):
    """Sentence i is the token i on the source side and 100 + i on the target side."""
    document = np.repeat(np.arange(len(sizes)), sizes).astype(np.int32)
    place = np.arange(len(document), dtype=np.int32)
    return Sentences(*map(tf.constant, (place[:, None], 100 + place[:, None], document, place)))


def random_case(seed):
    generator = random.Random(seed)
    sizes = [generator.randint(1, 9) for _ in range(generator.randint(1, 4))]
    window = {n: generator.randint(0, 3) for n in ("source_prev", "source_next", "target_prev")}
    return generator, numbered(sizes), ContextConfig(**window)


@pytest.mark.parametrize("seed", range(30))
def test_a_slot_holds_its_neighbour_unless_a_boundary_or_limit_intervenes(seed):
    generator, sentences, context = random_case(seed)
    document, reach = sentences.document.numpy(), generator.randint(0, 3)
    window = build_windows(sentences, sentences.place, context, reach, reach)

    def expected(row, offsets, base=0):
        inside = [
            0 <= row + o < len(document) and document[row + o] == document[row] for o in offsets
        ]
        return [
            base + row + o if ok and abs(o) <= reach else -1
            for o, ok in zip(offsets, inside, strict=True)
        ]

    for row in range(len(document)):
        before, after = range(-context.source_prev, 0), range(1, context.source_next + 1)
        assert window.source_before[row, :, 0].numpy().tolist() == expected(row, before)
        assert window.source_after[row, :, 0].numpy().tolist() == expected(row, after)
        targets = expected(row, range(-context.target_prev, 0), 100)
        assert window.target_before[row, :, 0].numpy().tolist() == targets


@pytest.mark.parametrize("seed", range(20))
def test_a_gap_hides_what_lies_behind_it_and_a_block_starts_no_earlier(seed):
    generator, sentences, context = random_case(seed)
    gap, document = generator.randint(1, 8), sentences.document.numpy()
    lengths = [generator.randint(1, 5) for _ in document]
    sentences = sentences._replace(source=tf.where(tf.sequence_mask(lengths), sentences.source, -1))
    context = ContextConfig(source_prev=3, target_prev=3, context_gap=gap)
    window = build_windows(sentences, sentences.place, context, 3, 3)
    schedule = in_blocks(sentences, sentences.place >= 0, sentences.place, context)
    copies, results = schedule.sentences, schedule.results
    for row, own in enumerate(results.numpy()):
        earlier = (at for at in range(max(row - 3, 0), row) if document[at] == document[row])
        near = [at for at in earlier if sum(lengths[at + 1 : row]) < gap]
        empty = [-1] * (3 - len(near))
        assert window.source_before[row, :, 0].numpy().tolist() == empty + near
        assert window.target_before[row, :, 0].numpy().tolist() == empty + [100 + x for x in near]
        block = copies.place[copies.document == copies.document[own]]
        assert block.numpy().tolist() == [*near, row]


def test_the_current_sentence_is_unambiguous_at_both_edges():
    model = random_model(source_prev=1, source_next=1)
    sentences = numbered([2])._replace(source=tf.constant([[20], [21]]))
    window = build_windows(sentences, sentences.place, model.config.context, 1, 1)
    separator, end = model.vocabulary.break_id, model.vocabulary.end_id
    assert model.join_source(window).numpy().tolist() == [
        [separator, 20, separator, 21, end],
        [20, separator, 21, separator, end],
    ]


@pytest.mark.parametrize("seed", range(30))
def test_blocks_translate_every_sentence_once_after_its_context(seed):
    generator, sentences, context = random_case(seed)
    size, document = generator.randint(1, 4), sentences.document.numpy()
    position = np.arange(len(document)) - np.searchsorted(document, document)
    wanted = tf.ones(len(document), tf.bool)
    schedule = in_blocks(sentences, wanted, tf.constant(position // size), context)
    copies, turn, results = schedule.sentences, schedule.turn, schedule.results
    place, home, turn = copies.place.numpy(), copies.document.numpy(), turn.numpy()
    assert place[results].tolist() == list(range(len(document)))
    assert turn.max() < size + context.sentences_before
    for row, copy in enumerate(results.numpy()):
        for back in range(1, min(context.sentences_before, position[row]) + 1):
            assert (place[copy - back], home[copy - back]) == (row - back, home[copy])
            assert NEVER < turn[copy - back] < turn[copy]
    assert all(len(set(document[place[home == block]])) == 1 for block in set(home))


def test_pack_closes_gaps_on_either_side():
    ids = tf.constant([[-1, 0, -1, 2], [-1, -1, -1, -1], [5, -1, -1, -1]])
    assert padded.pack(ids).numpy().tolist() == [[0, 2], [-1, -1], [5, -1]]
    assert padded.pack(ids, to_right=True).numpy().tolist() == [[0, 2], [-1, -1], [-1, 5]]
