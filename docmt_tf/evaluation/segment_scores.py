"""Each sentence's score by a metric that we do not compute, such as COMET."""

import csv
import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from docmt_tf.errors import UserError
from docmt_tf.options import require
from docmt_tf.storage.json_text import parse_json
from docmt_tf.storage.text_file import read_text, split_lines

_COMET_SEGMENT = re.compile(r"(?:(.*)\t)?Segment \d+\s+score: (\S+)")
_NUMBER = re.compile(r"(?i)[-+\N{MINUS SIGN}]?([\d.,]+(e[-+]?\d+)?|nan|inf)")

_Columns = list[tuple[str, list[float]]]  # A system's name, if the file gives it, and its scores.


def read_segment_scores(
    paths: Iterable[Path], systems: Sequence[str], sentences: int, encoding: str | None = None
) -> dict[str, list[list[float]]]:
    """By metric, the scores of each system. A metric takes as many files as give all systems."""
    metrics: dict[str, list[list[float]]] = {}
    files: list[Path] = []
    columns: _Columns = []
    for path in paths:
        files.append(path)
        for column in _columns(read_text(path, encoding), path):
            require(
                len(column[1]) == sentences,
                f"{path} has {len(column[1]):,} scores for a system, but the test set has "
                f"{sentences:,} sentences.",
            )
            columns.append(column)
        if len(columns) == len(systems):
            name = _metric_name(files)
            metrics[f"{name} {len(metrics) + 1}" if name in metrics else name] = _in_order(
                columns, systems
            )
            files, columns = [], []
    require(
        not columns,
        f"--segment_scores: {', '.join(map(str, files))} give scores for {len(columns)} system(s), "
        f"but there are {len(systems)}.",
    )
    return metrics


def _metric_name(files: Sequence[Path]) -> str:
    """comet.txt, or what comet.a and comet.b, or a.comet and b.comet, have in common."""
    if len(files) == 1:
        return files[0].stem
    words = [re.findall(r"[^\W_]+", file.name) for file in files]
    return next(
        (x for x in words[0] if all(x in other for other in words) and x != "txt"), "metric"
    )


def _in_order(columns: _Columns, systems: Sequence[str]) -> list[list[float]]:
    """By their names if those are the systems', and else as they stand."""
    by_name = {os.path.normpath(name): scores for name, scores in columns}
    wanted = list(map(os.path.normpath, systems))
    if by_name.keys() == set(wanted) and len(by_name) == len(columns):
        return [by_name[name] for name in wanted]
    return [scores for _, scores in columns]


def _columns(text: str, path: Path) -> _Columns:
    lines = [(at, line.strip()) for at, line in enumerate(split_lines(text, str(path)), 1)]
    lines = [(number, line) for number, line in lines if line]
    require(lines, f"{path} has no scores.")
    if lines[0][1][0] in "{[":
        return _from_json(text, path)
    columns: dict[str, list[float]] = {}
    for number, line in lines:  # Among these, comet-score prints its totals and its log.
        if found := _COMET_SEGMENT.match(line):
            columns.setdefault(found[1] or "", []).append(
                _score(found[2], f"{path}, line {number}")
            )
    return list(columns.items()) or _from_table(lines, path)


def _from_json(text: str, path: Path) -> _Columns:
    """A list for each system, of numbers or of the objects of `comet-score --to_json`."""
    try:
        content = parse_json(text)
        systems = content.items() if isinstance(content, dict) else [("", content)]
        return [
            (name, [_score(x["COMET"] if isinstance(x, dict) else x, str(path)) for x in scores])
            for name, scores in systems
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a JSON list of scores for each system: {error}.") from None


def _from_table(lines: Sequence[tuple[int, str]], path: Path) -> _Columns:
    """A column for each system, perhaps under a title and its name."""
    lines = [(number, line) for number, line in lines if line.strip('\t ,;"')]
    require(lines, f"{path} has no scores.")
    separator = _separator([line for _, line in lines], path)
    rows = [(number, _cells(line, separator)) for number, line in lines]
    start = next((at for at, (_, x) in enumerate(rows) if any(map(_NUMBER.fullmatch, x))), 0)
    names, width = rows[start - 1][1] if start else [], max(len(x) for _, x in rows[start:])
    columns: _Columns = [(names[at] if len(names) == width else "", []) for at in range(width)]
    for number, cells in rows[start:]:
        place = f"{path}, line {number}"
        require(len(cells) == width, f"{place} has {len(cells)} scores, and others have {width}.")
        for (_, scores), cell in zip(columns, cells, strict=True):
            scores.append(_score(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"), place))
    return columns


def _cells(line: str, separator: str | None) -> list[str]:
    """Those that are not empty."""
    cells = next(csv.reader([line], delimiter=separator)) if separator else line.split()
    return list(filter(None, (cell.strip().strip('"') for cell in cells)))


def _separator(lines: Sequence[str], path: Path) -> str | None:
    """None for any white space."""
    if mark := next((mark for mark in "\t;" if mark in lines[-1]), None):
        return mark
    with_commas = [line for line in lines if "," in line]
    if not with_commas or re.search(r"\d +[-+.\d]", lines[-1]):
        return None
    require(
        not all(re.fullmatch(r"[-+]?\d+,\d+", line) for line in with_commas),
        f"{path}: {with_commas[0]!r} may be one number or two. Use decimal points, or tabs.",
    )
    return ","


def _score(value: Any, place: str) -> float:
    try:
        score = float(value)
    except (ValueError, TypeError, OverflowError):
        score = math.nan
    require(math.isfinite(score), f"{place}: {str(value)[:40]!r} is not a finite number.")
    return score
