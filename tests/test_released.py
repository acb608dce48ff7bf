"""A command that was written against a release keeps working."""

from docmt_tf.cli.flags import GROUPS
from tests.tasks import ROOT


def test_a_released_flag_stays_and_a_new_default_is_in_the_changelog():
    lines = (ROOT / "tests/fixtures/released/flags.txt").read_text("utf-8").splitlines()
    released = dict(line.split("=", 1) for line in lines)
    now = {f"--{f.name}": repr(f.default) for group in GROUPS for f in group.flag_fields()}
    assert released and set(released) <= set(now)
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert [x for x in released if released[x] != now[x] and f"`{x}" not in changelog] == []
