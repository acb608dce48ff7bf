import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.main import main
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.training.teacher import Teacher
from tests.support import MECHANISMS, random_model, small_vocabulary
from tests.training import runs

SOURCE = ["the lamp is old.", "it is red.", "we see."]
TARGET = ["a new table.", "buy Ö it.", "it is a lamp."]


def windows(model, source, target):
    rows = tf.range(len(source))
    sentences = Sentences(tf.constant(source), tf.constant(target), 0 * rows, rows)
    return build_windows(sentences, rows, model.config.context, 9, 9)


def unpadded(ids):
    return [[token for token in row if token != padded.PAD] for row in ids.numpy().tolist()]


@pytest.mark.parametrize("teacher", ["sentence", "force", "carry"])
def test_a_teacher_reads_a_chain_as_far_as_it_knows_how(teacher):
    base, student = (random_model(**MECHANISMS[name]) for name in (teacher, "carry"))
    ids = base.vocabulary.source(SOURCE), base.vocabulary.target(SOURCE[::-1])
    taught = Teacher(base, student.vocabulary)
    own = windows(
        base if teacher != "sentence" else random_model(source_prev=1, target_prev=1), *ids
    )
    found, expected = taught.predict(windows(student, *ids), is_chain=True), taught.predict(own)
    np.testing.assert_allclose(found.logits, expected.logits, atol=1e-4)


@pytest.mark.parametrize("context_weight", [0.0, 0.5])
def test_the_loss_equals_a_plain_one_token_by_token(context_weight):
    base, vocabulary = random_model(), small_vocabulary().extended("Ö")
    student = random_model(vocabulary, source_prev=1, source_next=1, target_prev=1)
    sources, targets = vocabulary.source(SOURCE), vocabulary.target(TARGET)
    window, shares = windows(student, sources, targets), [0.3, 0.6, 1.0]
    predictions, _ = student(window, context_weight=context_weight)
    teacher = Teacher(base, vocabulary)
    loss = teacher.mixed_loss(
        predictions, teacher.predict(window), window, tf.constant(shares), 0, False
    )

    sources, targets, letter = (
        [[], *unpadded(sources)],
        [[], *unpadded(targets)],
        vocabulary.ids["Ö"],
    )
    expected = 0.0
    for row, share in enumerate(shares):
        joined = [
            vocabulary.unknown_id if t == letter else t for t in targets[row] + targets[row + 1]
        ]
        taught, _ = base(windows(base, [sources[row] + sources[row + 1]], [joined]))
        mine, own = predictions.rows == row, len(targets[row + 1]) + 1
        log_probs = tf.nn.log_softmax(predictions.logits[mine]).numpy()
        labels, weights = predictions.labels[mine].numpy(), predictions.weights[mine].numpy()
        for place in range(-len(labels), 0):
            loss_here = -log_probs[place, labels[place]] * weights[place]
            first_taught = -own + bool(targets[row])
            # The teacher reads the letter as unknown, so it cannot tell what follows either.
            if place >= first_taught and letter not in labels[: len(labels) + place + 1][-2:]:
                wanted = tf.nn.softmax(taught.logits[place]).numpy()
                loss_here = (1 - share) * loss_here - share * wanted @ log_probs[place, :-1]
            expected += loss_here
    assert float(loss) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("shares", [[0.0, 0.5, 0.0], [0.0, 0.0, 0.0]])
def test_the_teacher_need_not_read_what_it_does_not_teach(shares):
    student = random_model(source_prev=1, target_prev=1)
    teacher = Teacher(random_model(), student.vocabulary)
    window = windows(student, student.vocabulary.source(SOURCE), student.vocabulary.source(SOURCE))
    predictions, shares = student(window)[0], tf.constant(shares)
    whole, spared = (teacher.predict(x) for x in (window, window.emptied(shares == 0)))
    assert len(spared.labels) < len(whole.labels)
    losses = [
        float(teacher.mixed_loss(predictions, x, window, shares, 0, False)) for x in (whole, spared)
    ]
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)


def test_a_teacher_with_the_same_window_reads_it_whole():
    model = random_model(source_prev=1, source_next=1, target_prev=1)
    window = windows(model, *[model.vocabulary.source(SOURCE)] * 2)
    taught = Teacher(model, model.vocabulary).predict(window)
    np.testing.assert_array_equal(taught.logits, model(window)[0].logits)


@pytest.mark.slow
def test_a_model_that_only_follows_itself_stays_as_it_is(tmp_path):
    assert main(runs.flags(tmp_path, "base", "--max_steps=2")) == 0
    before = RunFolder(tmp_path / "base").load().weights

    def change(share):
        flags = [f"--model={tmp_path / 'base'}", f"--train_distillation={share}", "--dropout=0"]
        flags += ["--optimizer=sgd", "--schedule=constant", "--learning_rate=0.1", "--max_steps=2"]
        assert main(runs.flags(tmp_path, f"share-{share}", *flags)) == 0
        after = RunFolder(tmp_path / f"share-{share}").load().weights
        return max(np.abs(after[name] - before[name]).max() for name in before)

    assert change(1) < 1e-5 < 1e-3 < change(0.5)


@pytest.mark.slow
def test_a_new_window_and_new_letters_do_not_spoil_the_drafts(tmp_path):
    assert main(runs.flags(tmp_path, "base", "--max_steps=30")) == 0

    def drafts(name, *extra):
        flags = [f"--model={tmp_path / 'base'}", "--context=memory", "--memory=target"]
        assert main(runs.flags(tmp_path, name, *flags, "--max_steps=1", *extra)) == 0
        return unpadded(tf.constant(np.load(tmp_path / name / "memory-inputs.npy")["draft"]))

    plain = drafts("plain")
    assert all(plain)
    changed = drafts("changed", "--source_prev=1", "--target_prev=1", "--added_letters=ÖÉ")
    assert changed == plain


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("0.5", "needs a --model"),
        ("2", "from 0 to 1"),
        ("0,0", "one number for each"),
        ("x", "numbers"),
    ],
)
def test_bad_shares_are_refused(tmp_path, capsys, flag, message):
    assert main(runs.flags(tmp_path, "run", f"--train_distillation={flag}")) == 1
    assert message in capsys.readouterr().err
