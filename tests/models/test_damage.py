"""A damaged file of a run is named, with the first release's files and with checksums."""

import json
import shutil

import numpy as np
import pytest

from docmt_tf import UserError
from docmt_tf.documents import Document
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.weights import read_weights, write_weights
from docmt_tf.storage.disk_cache import Cache
from docmt_tf.training.examples.token_cache import write_tokens
from tests.support import small_vocabulary
from tests.tasks import ROOT

RELEASED = ROOT / "tests/fixtures/runs/format-1"
DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "pointer": lambda content: (
        b"version https://git-lfs.github.com/spec/v1\noid sha256:12\nsize 9\n"
    ),
    "nested": lambda content: b"[" * 2000 + b"]" * 2000,
    "start zeroed": lambda content: content[len(content) // 2 :].rjust(len(content), b"\0"),
    "end zeroed": lambda content: content[: len(content) // 2].ljust(len(content), b"\0"),
    "NaN": lambda content: content[:-400] + b"\xff" * 8 + content[-392:],
}


def damage(path, how):
    path.write_bytes(DAMAGE[how](path.read_bytes()))


@pytest.fixture(params=["released", "with checksums"])
def run(request, tmp_path):
    folder = RunFolder(shutil.copytree(RELEASED, tmp_path / "run"))
    if request.param == "with checksums":
        folder.write_blueprint(folder.read_blueprint())
        for path in (folder.best, *folder.checkpoints()):
            write_weights(path, *read_weights(path))
    return folder


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize(
    "name", ["best.safetensors", "model.json", "vocabulary/source.model", "vocabulary/pieces.json"]
)
def test_a_damaged_file_is_refused_by_name(run, name, how):
    damage(run.path / name, how)
    with pytest.raises(UserError, match=f"{name} is damaged"):
        run.load()


def test_the_advice_for_damaged_best_weights_works(run):
    damage(run.best, "end zeroed")
    with pytest.raises(UserError, match="--weights=last"):
        run.load()
    assert run.load("last").weights.keys() == RunFolder(RELEASED).load().weights.keys()
    damage(run.checkpoints()[0], "cut")
    with pytest.raises(UserError, match="Every checkpoint"):
        run.load("last")


def test_an_unknown_activation_is_named(run):
    manifest = json.loads(run.manifest.read_text())
    manifest["model"]["network"]["activation"] = "mish"
    run.manifest.write_text(json.dumps(manifest))
    with pytest.raises(UserError, match=r"model\.json .* activation mish"):
        run.load()


@pytest.mark.parametrize(("old", "new"), [(np.float32(2).tobytes(), b"\1\0\0@"), (b"777", b"778")])
def test_checksums_notice_one_bit_of_a_weight_or_a_note(old, new, tmp_path):
    path = tmp_path / "weights"
    write_weights(path, {"kernel": np.float32([1, 2])}, {"step": 12777})
    assert read_weights(path)[1] == {"step": 12777}
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(UserError, match="does not match its checksum"):
        read_weights(path)


@pytest.mark.parametrize(
    ("has_checksums", "name", "how"),
    [
        (True, "target", "end zeroed"),
        (True, "checksums.json", "cut"),
        (False, "source", "cut"),
        (False, "document", "empty"),
        (True, None, None),
    ],
)
def test_a_damaged_token_cache_is_rebuilt_and_a_sound_one_reused(
    has_checksums, name, how, tmp_path
):
    fills = []

    def entry():
        def fill(folder):
            fills.append(folder)
            write_tokens([Document("1", ["a lamp"] * 9, ["it is"] * 9)], small_vocabulary(), folder)

        return Cache(tmp_path).files("entry", fill, "tokens")

    folder = entry()
    sound = (folder / (name or "source")).read_bytes()
    if not has_checksums:
        (folder / "checksums.json").unlink()
    if name:
        damage(folder / name, how)
    assert (entry() / (name or "source")).read_bytes() == sound
    assert len(fills) == (2 if name else 1)
