"""Where decoding time goes, by kind of op.

python -m benchmarks.profile_ops FILE --model=en-de
"""

import argparse
import collections
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import docmt_tf  # isort: skip - it configures TensorFlow
import tensorflow as tf
from tensorflow.tsl.profiler.protobuf import xplane_pb2


def print_profile(work: Callable[[], object]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = tf.profiler.experimental.ProfilerOptions(host_tracer_level=2)
        with tf.profiler.experimental.Profile(folder, options):
            started = time.perf_counter()
            work()
            elapsed = time.perf_counter() - started
        trace = xplane_pb2.XSpace.FromString(next(Path(folder).rglob("*.xplane.pb")).read_bytes())
    seconds: dict[str, float] = collections.defaultdict(float)
    calls: collections.Counter[str] = collections.Counter()
    for plane in trace.planes:
        for event in (event for line in plane.lines for event in line.events):
            name, _, kind = plane.event_metadata[event.metadata_id].name.rpartition(":")
            if name and not name.endswith(":"):
                seconds[kind] += event.duration_ps / 1e12
                calls[kind] += 1
    print(f"{elapsed:.1f} s in all; {sum(seconds.values()):.1f} s in ops, which may overlap")
    for kind in sorted(seconds, key=seconds.__getitem__, reverse=True)[:14]:
        print(f"{kind:32}{seconds[kind]:7.2f} s{calls[kind]:8} calls")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="one document, one sentence a line")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--target_language")
    arguments = parser.parse_args()
    translator = docmt_tf.Translator.load(
        arguments.model, target_language=arguments.target_language
    )
    translator.translate([["Hello."]])
    print_profile(lambda: translator.translate([arguments.file.read_text().splitlines()]))
