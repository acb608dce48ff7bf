import sys

from tqdm import tqdm

from docmt_tf.progress import progress_bar


def test_quick_work_shows_no_bar(capsys):
    with progress_bar(1, "Working", "step") as bar:
        bar.update()
    assert capsys.readouterr().err == ""


def test_a_bar_that_a_message_has_drawn_ends_its_line(capsys):
    with progress_bar(1, "Working", "step"):
        tqdm.write("A message.", file=sys.stderr)
    assert capsys.readouterr().err.endswith("\n")
