"""What users wrote or stored with a release keeps working. Each file is named after its commit."""

import json
import tarfile

import keras
import pytest

from docmt_tf import Document, Translator, window_dataset
from docmt_tf.cli.flags import GROUPS
from tests.tasks import ROOT

RELEASED = ROOT / "tests/fixtures/released"
PAIRS = json.loads((RELEASED / "format-1-scores.json").read_bytes())
DOCUMENT = Document("1", PAIRS["source"], PAIRS["target"])


def test_a_released_flag_stays_and_a_new_default_is_in_the_changelog():
    lines = (RELEASED / "flags.txt").read_text("utf-8").splitlines()
    released = dict(line.split("=", 1) for line in lines)
    now = {f"--{f.name}": repr(f.default) for group in GROUPS for f in group.flag_fields()}
    assert released and set(released) <= set(now)
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert [x for x in released if released[x] != now[x] and f"`{x}" not in changelog] == []


@pytest.mark.parametrize("commit", ["1d1da2b", "93560be"])
def test_a_released_export_gives_its_text(commit, tmp_path):
    with tarfile.open(RELEASED / f"export-{commit}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    translator = Translator.load(tmp_path)
    expected = [["das lampe", "sie ist alt", "das tisch", "er ist alt", "wir gehen"]]
    assert translator.translate([DOCUMENT.source]) == expected
    assert translator.translate([DOCUMENT.source], formality="free") == expected


@pytest.mark.parametrize("name", ["transformer-93560be.keras", "gru-memory-93560be.keras"])
def test_a_released_keras_file_gives_its_scores_and_text_and_trains_on(name):
    recorded = json.loads((RELEASED / "keras-results.json").read_bytes())[name]
    model = keras.saving.load_model(RELEASED / name)
    translator = Translator.load(model, repair=False, precision="float32")
    assert translator.score([DOCUMENT]) == [pytest.approx(recorded["scores"], abs=1e-3)]
    assert translator.translate([DOCUMENT.source]) == [recorded["text"]]
    model.fit(window_dataset([DOCUMENT], model), verbose=0)
    assert model.optimizer.iterations.numpy() == 2
