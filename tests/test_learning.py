"""Each mechanism learns a task that the sentence model cannot, through the command line."""

from unittest import mock

import numpy as np
import pytest

from docmt_tf import Translator
from docmt_tf.evaluation.contrastive import evaluate_contrastive, read_contrastive_set
from docmt_tf.training.loop import StageLoop
from tests import tasks

slow = pytest.mark.slow
SMALL = "--width=32 --encoder_layers=1 --decoder_layers=1 --attention_width=32 --batch_size=256"
FAST = "--learning_rate=0.01 --memory_learning_rate=0.005 --warmup_steps=20 --schedule=linear"
# In nats a token, above the least loss. Guessing the pronoun costs about five times as much.
LEARNT_MARGIN = 0.012
LEARNT_STEPS = 20  # In a row.


class LoopThatStopsOnceLearnt(StageLoop):
    """Ends a stage whose loss can fall no further. One that cannot learn gets all its steps."""

    _learnt_steps = 0

    def _report(self, result, rate):
        size, smoothing = len(self._run.model.vocabulary), self._config.label_smoothing
        labels = smoothing / size + (1 - smoothing) * np.eye(size)[0]
        is_learnt = result.loss < -labels @ np.log(labels) + LEARNT_MARGIN
        self._learnt_steps = self._learnt_steps + 1 if is_learnt else 0
        if self._learnt_steps == LEARNT_STEPS:
            self._total_steps = self._progress.stage_step
        super()._report(result, rate)


def train(folder, cue, flags, steps, loop=LoopThatStopsOnceLearnt):
    corpus = tasks.write_corpus(folder, cue)
    options = f"{SMALL} {FAST} --max_steps={steps} {flags}".split()
    with mock.patch("docmt_tf.training.loop.StageLoop", loop):
        tasks.docmt("--mode=train", f"--model_dir={folder / 'run'}", tasks.TINY, *corpus, *options)
    return Translator.load(folder / "run", repair=False)  # What counts is what it has learnt.


def written_accuracy(translator, cue):
    documents = tasks.examples(cue, 200, seed=1)
    translations = translator.translate([document.source for document in documents])
    pairs = zip(documents, translations, strict=True)
    return sum(lines[d.position] == d.target[d.position] for d, lines in pairs) / 2


def preferred_accuracy(translator, cue, folder):
    tasks.write_contrastive_set(folder / "set.jsonl", tasks.examples(cue, 200, seed=1))
    items = read_contrastive_set(folder / "set.jsonl")
    return evaluate_contrastive(items, translator.score_candidates)["accuracy"]


@pytest.mark.parametrize(
    ("cue", "flags"),
    [
        ("previous", "--source_prev=1"),
        ("next", "--source_next=1"),
        ("previous", "--source_prev=1 --target_prev=1 --target_context=generate"),
        pytest.param("next", "--context=carry --source_next=1", marks=slow),
        pytest.param(
            "previous",
            "--source_prev=2 --source_next=1 --target_prev=1 --sample_windows "
            "--coword_dropout=0.1 --context_discount=0.1 --optimizer=lazy_adam",
            marks=slow,
        ),
        pytest.param("previous", "--architecture=bilstm --source_prev=1", marks=slow),
        pytest.param(
            "previous", "--architecture=bilstm --context=multi_source --source_prev=1", marks=slow
        ),
        pytest.param(
            "previous",
            "--architecture=bilstm --context=multi_source --source_prev=1 --target_prev=1 "
            "--target_context=generate",
            marks=slow,
        ),
        pytest.param(
            "previous", "--architecture=gru --context=hierarchical --source_prev=3", marks=slow
        ),
    ],
)
def test_a_window_model_writes_the_word_that_its_neighbour_decides(tmp_path, cue, flags):
    assert written_accuracy(train(tmp_path, cue, flags, steps=400), cue) > 95


@pytest.mark.parametrize("context", ["concat", pytest.param("carry", marks=slow)])
def test_only_target_context_follows_the_previous_translation(tmp_path, context):
    translator = train(tmp_path, "target", f"--context={context} --target_prev=1", steps=300)
    assert preferred_accuracy(translator, "target", tmp_path) > 95
    documents = tasks.examples("target", 20, seed=1)
    for document, lines in zip(
        documents, translator.translate([d.source for d in documents]), strict=True
    ):
        noun, pronoun = lines[document.position - 1].split()[1], lines[document.position].split()[0]
        assert (noun, pronoun) in tasks.NOUNS.values()


@pytest.mark.parametrize(
    ("cue", "flags"),
    [
        ("previous", ""),
        ("next", ""),
        ("target", "--source_prev=1"),
        pytest.param("previous", "--architecture=gru", marks=slow),
        pytest.param("far", "--source_prev=3 --source_next=1 --target_prev=0", marks=slow),
    ],
)
def test_a_model_that_cannot_see_the_cue_stays_at_chance(tmp_path, cue, flags):
    assert 35 < preferred_accuracy(train(tmp_path, cue, flags, steps=200), cue, tmp_path) < 65


@pytest.fixture(scope="module")
def sentence_gru(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gru")
    train(folder, "far", "--architecture=gru --max_epochs=10", steps=450)
    return folder / "run"


@slow
@pytest.mark.xdist_group("memories")
@pytest.mark.parametrize("memory_to", ["context", "output"])
@pytest.mark.parametrize("memory", ["source", "target", "both"])
def test_each_of_the_papers_memories_reaches_a_cue_ten_sentences_away(
    tmp_path, sentence_gru, memory, memory_to
):
    flags = f"--model={sentence_gru} --context=memory --memory={memory} --memory_to={memory_to}"
    # Reads that enter the output are still small when the task is learnt.
    loop = StageLoop if memory_to == "output" else LoopThatStopsOnceLearnt
    translator = train(tmp_path, "far", f"{flags} --memory_epochs=100", steps=450, loop=loop)
    assert written_accuracy(translator, "far") > 90

    curves = tasks.logged(tmp_path / "run")
    for kind in ("source", "target") if memory == "both" else (memory,):
        assert curves[f"reads/{kind}/spread"][-1] > 0
        layer = "forward" if kind == "source" else "target_query"
        assert max(curves[f"gradient_norms/memory.{layer}"]) > 0
    assert curves["reads/size"][-1] > 10 * curves["reads/size"][0]


@slow
@pytest.mark.parametrize(
    "flags",
    [
        "--memory=target --memory_distances",
        "--source_prev=1",
        "--memory=target --memory_to=features",
    ],
)
def test_a_transformers_memory_reaches_a_cue_ten_sentences_away(tmp_path, flags):
    flags += " --context=memory --max_epochs=10 --memory_epochs=100"
    assert written_accuracy(train(tmp_path, "far", flags, steps=450), "far") > 90
