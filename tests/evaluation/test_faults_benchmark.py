import pytest

from benchmarks.fault_detectors import faults_of
from benchmarks.faults import Sentence, row

SOURCE = "We left in 1987 because the road to the coast was closed."
SOUND = "Wir fuhren 1987 los, weil die Straße zur Küste gesperrt war."


@pytest.mark.parametrize(
    ("target", "faults"),
    [
        (SOUND, []),
        ("Wir fuhren 1987 los, weil die Straße, die Straße, die Straße zu war.", ["loop"]),
        (SOURCE, ["copy"]),
        ("Wir fuhren 1987 los, weil die Straße zur Küste, die.", ["cut_off"]),
        ("Wir fuhren 1987 los.", ["length"]),
        (SOUND.replace("87", "78"), ["number"]),
        ("„" + SOUND, ["quotes"]),
    ],
)
def test_each_detector_finds_its_kind_alone(target, faults):
    assert faults_of(SOURCE, target) == faults


def test_a_row_tells_unreported_faults_from_reported_ones():
    kinds = [((), []), ((), ["loop"]), (("copy",), ["loop"]), (("length",), [])]
    cells = row("a", "b", [Sentence("", "", *kind) for kind in kinds]).strip("| ").split(" | ")
    assert cells[3] == cells[-2] == "500.0 (250.0)" and cells[-1] == "500.0"
