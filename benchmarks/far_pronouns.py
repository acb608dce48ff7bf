"""Puts two short lines without a noun before each item's sentence in an English-German set.

python -m benchmarks.far_pronouns pronouns.jsonl > far.jsonl
"""

import json
import random
import sys
from pathlib import Path

# Model-written.
LINES = [
    ("I see.", "Ich verstehe."),
    ("Really?", "Wirklich?"),
    ("I don't know.", "Ich weiß nicht."),
    ("Of course.", "Natürlich."),
    ("Let's go.", "Gehen wir."),
    ("Not yet.", "Noch nicht."),
    ("Why not?", "Warum nicht?"),
    ("Yes, I know.", "Ja, ich weiß."),
]

if __name__ == "__main__":
    draw = random.Random(0)
    for line in Path(sys.argv[1]).read_bytes().splitlines():
        item, (sources, targets) = json.loads(line), zip(*draw.sample(LINES, 2), strict=True)
        item["source_before"] += sources
        item["target_before"] += targets
        print(json.dumps(item))
