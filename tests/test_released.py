"""A program that was written against a release keeps working."""

import inspect
import pkgutil
import sys

import pytest

from docmt_tf import _moved
from tests import released
from tests.tasks import ROOT

RELEASES = sorted((ROOT / "tests/fixtures/released").glob("*.txt"))
LINES = [line for path in RELEASES for line in path.read_text(encoding="utf-8").splitlines()]


def still_takes(function, parameters):
    """Each parameter keeps its name, its place and its default; a new one has a default."""
    before, after = (
        [p for p in text.split(", ") if p] for text in (parameters, released.parameters(function))
    )
    by_place = [[*names, "*"][: [*names, "*"].index("*")] for names in (before, after)]
    old, new = ([p.rstrip("=") for p in names if p[0] != "*"] for names in by_place)
    is_optional = [p.endswith("=") or p[0] == "*" for p in after if p not in before]
    return (
        new[: len(old)] == old
        and all(p in after or f"{p}=" in after for p in before if p != "*")
        and all(is_optional)
    )


def test_every_released_flag_keeps_its_default():
    flags = {line for line in LINES if line.startswith("--")}
    assert flags and flags - set(released.flags()) == set()


def test_every_released_name_imports_and_takes_its_arguments():
    names = [line.partition("(") for line in LINES if not line.startswith("--")]
    values = [pkgutil.resolve_name(name) for name, _, _ in names]
    changed = [
        (name, str(inspect.signature(value)))
        for value, (name, is_called, parameters) in zip(values, names, strict=True)
        if is_called and not still_takes(value, parameters[:-1])
    ]
    assert names and changed == []


@pytest.mark.parametrize(
    ("function", "works"),
    [
        (lambda a, b=1, d=2, *, c=1, e=1: 0, True),
        (lambda a=1, b=1, c=1: 0, True),
        (lambda a, d=2, b=1, *, c=1: 0, False),
        (lambda a, b, *, c=1: 0, False),
        (lambda a, b=1, *, c=1, d: 0, False),
        (lambda a, *, b=1, c=1: 0, False),
        (lambda a, b=1: 0, False),
    ],
)
def test_a_change_of_parameters_is_judged(function, works):
    assert still_takes(function, "a, b=, *, c=") is works


def test_a_former_module_gives_the_names_of_its_successor(monkeypatch):
    monkeypatch.setitem(_moved.MOVED, "data.former", "options")
    from docmt_tf.data.former import require

    assert require.__module__ == "docmt_tf.options"
    assert not hasattr(sys.modules.pop("docmt_tf.data.former"), "never_there")
