"""The worker's side of a contest. It runs in the peers' environments too."""

import json
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

WARM_UP = [["The lamp is old.", "It stands in the hall."]]


def serve(load: Callable[..., Callable[[Any], Any]]) -> None:
    """The first line holds `load`'s arguments; each later one is work to time."""
    replies, sys.stdout = sys.stdout, sys.stderr
    run = load(**json.loads(sys.stdin.readline()))
    print("{}", file=replies, flush=True)
    for line in sys.stdin:
        work = json.loads(line)
        started = time.perf_counter()
        output = run(work)
        reply = {"seconds": time.perf_counter() - started, "output": output}
        reply["peak_megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(json.dumps(reply), file=replies, flush=True)
