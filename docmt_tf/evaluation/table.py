"""Results as columns of plain text."""

from collections.abc import Sequence

from tabulate import tabulate

_ALIGNMENTS = {"<": "left", ">": "right"}


def format_table(rows: Sequence[Sequence[str]], alignment: str) -> str:
    """`alignment` has a `<` or `>` for each column."""
    columns = [_ALIGNMENTS[sign] for sign in alignment]
    return tabulate(rows, tablefmt="plain", colalign=columns, disable_numparse=True)
