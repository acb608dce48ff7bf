"""The search for what needs context, as a part of a run."""

import itertools
import logging
from collections.abc import Sequence

import numpy as np

from docmt_tf.config import ContextConfig
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.options import require
from docmt_tf.storage.disk_cache import Kept
from docmt_tf.training.cluster import Cluster
from docmt_tf.training.examples.training_set import NO_FOCUS, Focus, TrainingSet
from docmt_tf.training.focus.evidence import Choice, Marked, select
from docmt_tf.training.focus.sample import FocusSearch
from docmt_tf.training.job import TrainingJob
from docmt_tf.training.teacher import Teacher

_DISTILLATION = 0.75
_FILE = "focus"
_CHOICES_LOGGED = 20

_log = logging.getLogger(__name__)


def can_focus(job: TrainingJob, context: ContextConfig) -> bool:
    """The fine-tuning flagfiles ask for it, and also serve runs that have no use for it."""
    if not job.config.focus_share:
        return False
    if job.start and (context.has_window or context.has_memory):
        return True
    require(
        job.start or not (job.model_dir / _FILE).exists(),
        f"{job.model_dir} learns from its --model: repeat that flag to resume it.",
    )
    _log.warning("--focus_share does nothing without a --model, and context for the run to read.")
    return False


def usual_distillation(job: TrainingJob) -> list[float]:
    """What is not in focus follows --model, unless it teaches a control or a glossary."""
    corpora = itertools.zip_longest(job.corpora, job.controls, job.glossaries)
    return [0.0 if control or glossary else _DISTILLATION for _, control, glossary in corpora]


def find_focus(
    job: TrainingJob,
    sentences: TrainingSet,
    vocabulary: Vocabulary,
    teacher: Teacher,
    cluster: Cluster,
) -> Focus:
    """The chief searches once; a resumed run and the other workers read what it found."""
    config = job.config
    kept = Kept(job.model_dir / _FILE, sentences.fingerprint(), config.focus_sample)
    marked = kept.read()
    if marked is None and cluster.is_chief:
        search = FocusSearch(teacher, sentences, vocabulary, job.cache_dir)
        choices = search.run(config.focus_sample)
        marked = select(search.evidence, choices)
        _report(len(search.evidence.sources), marked, choices)
        kept.write(marked)
    cluster.anyone(False)  # Waits for the chief.
    marked = kept.read() if marked is None else marked
    require(
        not cluster.anyone(marked is None),
        f"With --focus_share, {job.model_dir} must be a folder that the workers share.",
    )
    return _as_arrays([Marked(*fields) for fields in marked])


def _report(scored: int, marked: Sequence[Marked], choices: Sequence[Choice]) -> None:
    if not marked:
        _log.warning(
            "--model found no word that needs context in %d sentence(s) that have any, so "
            "--focus_share does nothing. Is the corpus in whole documents?",
            scored,
        )
        return
    _log.info("%s of the %s sentences scored are in focus.", f"{len(marked):,}", f"{scored:,}")
    if choices:
        shown = (f"{c.source} > {c.target} (not {c.usual})" for c in choices[:_CHOICES_LOGGED])
        _log.info("Context speaks for: %s.", ", ".join(shown))


def _as_arrays(marked: Sequence[Marked]) -> Focus:
    if not marked:
        return NO_FOCUS
    rows, places, weights = zip(*marked, strict=True)
    tokens = np.zeros((len(rows), max(map(max, places)) + 1), bool)
    for flags, own in zip(tokens, places, strict=True):
        flags[own] = True
    return Focus(np.array(rows), tokens, np.array(weights) / sum(weights))
