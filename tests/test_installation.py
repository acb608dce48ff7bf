"""The package as users get it: built, installed elsewhere, and run outside the checkout."""

import os
import subprocess
import sys

import pytest

from docmt_tf.storage.locations import BUNDLED, bundled_names
from tests.tasks import ROOT


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_model_is_small_and_has_a_card(name):
    assert sum(path.stat().st_size for path in (BUNDLED / name).iterdir()) < 8_000_000
    assert f"## {name}\n" in (ROOT / "docs/models.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_an_installation_from_git_translates(tmp_path):
    """pip builds the wheel from the commit, so a file missing from either shows here."""
    install = ["install", "--quiet", "--no-deps", f"--target={tmp_path}", f"git+file://{ROOT}"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    result = subprocess.run(
        [tmp_path / "bin/docmt", "--mode=translate", "--model=en-de"],
        input="Hello.\n",
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        cwd=tmp_path / "bin",
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout.startswith("Hallo")
    assert str(tmp_path) in result.stderr


def test_tensorboard_starts():
    subprocess.run([sys.executable, "-m", "tensorboard.main", "--version"], check=True)
