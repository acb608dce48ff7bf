import pytest

from docmt_tf.documents import Document
from docmt_tf.evaluation.comparison import compare
from docmt_tf.evaluation.hypotheses import System
from docmt_tf.evaluation.report import render_report

MARKUP = '</script><img src="x"><b>&amp; {{ 7 * 7 }}</b>'


@pytest.fixture(scope="session")
def page():
    """A report with markup in every kind of user's text; context helps d2-s2 and hurts d1-s2."""
    documents = [
        Document("lamp", ("A lamp.", "It is old."), ("Eine Lampe.", "Sie ist alt.")),
        Document(MARKUP, (MARKUP, "It is big.", "Yes."), (MARKUP, "Er ist sehr groß.", "Ja.")),
    ]
    systems = [
        System("plain", [["Eine Lampe.", "Sie ist alt."], [MARKUP, "Es ist groß.", "Jawohl."]]),
        System(MARKUP, [["Eine Lampe.", "Er ist alt."], [MARKUP, "Er ist sehr groß.", "Ja."]]),
    ]
    result = compare(systems, [[document.target for document in documents]])
    return render_report(result, documents, systems)
