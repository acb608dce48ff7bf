"""Turns the table of training sets into a flagfile beside the data."""

import argparse
from pathlib import Path
from typing import NamedTuple

from docmt_tf.errors import UserError
from docmt_tf.storage.atomic import write_text

TABLE = Path(__file__).parents[2] / "configs/bundled/mixture.txt"
FLAGFILE = "mixture.cfg"
NOTHING = "-"


class Ingredient(NamedTuple):
    name: str
    weight: str
    distillation: str
    control: str
    docids: str
    glossary: str
    shortlist: str


def read_mixture(table: Path) -> list[Ingredient]:
    rows = []
    for number, line in enumerate(table.read_text(encoding="utf-8").splitlines(), start=1):
        cells = ["" if cell == NOTHING else cell for cell in line.partition("#")[0].split()]
        if cells and len(cells) != len(Ingredient._fields):
            raise UserError(f"{table}, line {number}: expected {', '.join(Ingredient._fields)}.")
        rows += [Ingredient(*cells)] if cells else []
    return rows


def write_flagfile(data: Path, code: str, table: Path = TABLE) -> None:
    """Leaves out, and names, the sets that `data` lacks."""
    rows = []
    for row in read_mixture(table):
        path = data / f"{row.name}.{code}"
        if path.exists() and path.stat().st_size:
            rows.append(row)
        else:
            print(f"{FLAGFILE} goes without {row.name}.")
    folder = data.resolve()
    listed = dict.fromkeys(["shortlist", *(row.name for row in rows if row.shortlist)])
    flags = {
        "train_source": [f"{folder / row.name}.en" for row in rows],
        "train_target": [f"{folder / row.name}.{code}" for row in rows],
        "train_weights": [row.weight for row in rows],
        "train_distillation": [row.distillation for row in rows],
        "train_controls": [row.control for row in rows],
        "train_docids": [row.docids for row in rows],
        "train_glossary": [row.glossary and str(folder / row.glossary) for row in rows],
        "shortlist_from": [f"{folder / name}.{code}" for name in listed],
    }
    lines = "".join(f'--{flag}="{",".join(values)}"\n' for flag, values in flags.items())
    write_text(data / FLAGFILE, f"# Made from {table.name}: edit that, not this.\n{lines}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m recipes.context_data.mixture", description=__doc__)
    parser.add_argument("--language", required=True, help="the target language")
    parser.add_argument("--data", type=Path, required=True, help="the recipe's --output")
    parser.add_argument("--table", type=Path, default=TABLE)
    flags = parser.parse_args()
    try:
        write_flagfile(flags.data, flags.language, flags.table)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
