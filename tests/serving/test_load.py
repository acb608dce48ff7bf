"""One Session under many callers."""

import statistics
import sys

import pytest

from tests.serving.systems import assert_same, replies
from tests.support import random_documents


def calls_of_many_shapes():
    for seed in range(12):
        documents = random_documents(1 + seed % 3, seed, longest=5)
        firsts, lasts = [d[0] for d in documents], [d[-1] for d in documents]
        yield "serving_default", {"documents": ["\n".join(d) for d in documents]}
        context = {"source_before": firsts, "target_before": lasts, "source_after": firsts}
        yield "next_sentence", {"source": lasts, **context}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_eight_threads_get_the_right_answers_for_half_a_minute_with_flat_memory(window_system):
    session, calls = window_system.session, list(calls_of_many_shapes())
    expected = [replies(session.run(signature, **inputs)) for signature, inputs in calls]
    answers = session.run_from_threads(calls, threads=8, seconds=30)
    for index, outputs, _ in answers:
        assert_same(replies(outputs), expected[index])
    # The first quarter fills each thread's caches.
    pages, quarter = [pages for *_, pages in answers], len(answers) // 4
    early, late = (
        statistics.median(pages[quarter : 2 * quarter]),
        statistics.median(pages[-quarter:]),
    )
    print(f"{len(answers)} calls; resident pages {early:.0f}, then {late:.0f}")
    assert late < 1.02 * early
