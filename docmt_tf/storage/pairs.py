"""Which model translates a pair of languages, such as `de-en`."""

import functools
import re
from pathlib import Path

from docmt_tf.languages.codes import base_language

TABLE = Path(__file__).parents[1] / "bundled/opus-mt/pairs.tsv"  # `recipes/pairs.py` writes it.
MULTILINGUAL = "facebook/m2m100_418M"
_PAIR = re.compile(r"([a-z]{2,3})-([a-z]{2,3})")
_USUAL_VARIETY = {"no": "nb"}


def pair_name(source: str, target: str) -> str:
    """`deu` and `pt-BR` give `de-pt`; what is no language gives nothing."""
    codes = [_USUAL_VARIETY.get(code, code) for code in map(base_language, (source, target))]
    return "-".join(codes) if all(codes) else ""


def as_pair(name: str) -> str:
    found = _PAIR.fullmatch(name.lower())
    return pair_name(*found.groups()) if found else ""


@functools.cache
def opus_models() -> dict[str, str]:
    """Hub ids, by pair."""
    rows = (line.split("\t") for line in TABLE.read_text("utf-8").splitlines())
    return {pair: f"Helsinki-NLP/{name}" for pair, name in rows}


def described(hub_id: str) -> str:
    return f"{hub_id} (about {230 if '-tc-big-' in hub_id else 75} million weights, CC BY 4.0)"
