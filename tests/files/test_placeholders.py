import pytest
import regex
import tensorflow as tf

from docmt_tf.languages import placeholders

SAMPLE = (
    "%s, %1$d, %(name)s, %.2f, %1 %Y-%m $t(a) &amp; {{ a }} {b} $HOME {when, date, short} "
    "{n, plural, offset:1 =0 {none} other {# more}}"
)


@pytest.mark.parametrize("name", [x for x in vars(placeholders) if x.isupper() and x[0] != "_"])
def test_python_and_the_graph_read_a_pattern_alike(name):
    pattern = getattr(placeholders, name)
    in_graph = tf.strings.regex_replace(SAMPLE, pattern, "_").numpy().decode()
    assert in_graph == regex.sub(pattern, "_", SAMPLE) != SAMPLE
