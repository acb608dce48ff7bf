"""Tags a gender set's items by whether the bundled models' frames list a role of their sentence.

python -m benchmarks.listed_roles gender-en-de.jsonl > tagged.jsonl
"""

import json
import re
import sys
from pathlib import Path

from recipes.context_data.languages import LANGUAGES
from recipes.context_data.tables import read_table

if __name__ == "__main__":
    roles = "|".join(re.escape(row.source) for row in read_table("roles", LANGUAGES["de"]))
    listed = re.compile(rf"\b(?:{roles})s?\b", re.IGNORECASE)
    for item in map(json.loads, Path(sys.argv[1]).read_bytes().splitlines()):
        print(json.dumps(item | {"tag": "listed" if listed.search(item["source"]) else "other"}))
