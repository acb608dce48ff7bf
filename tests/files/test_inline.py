import pytest

from docmt_tf.files.markup.inline import Closing, Crossing, Opening, pair_tags


@pytest.mark.parametrize(
    ("crossing", "ends"),
    [(Crossing.OUTER, {0: 3}), (Crossing.INNER, {2: 4}), (Crossing.BOTH, {0: 3, 2: 4})],
)
def test_which_of_two_crossed_tags_is_a_pair(crossing, ends):
    items = [Opening("b", ""), "word", Opening("i", ""), Closing("b", ""), Closing("i", "")]
    assert pair_tags(items, crossing) == ends
