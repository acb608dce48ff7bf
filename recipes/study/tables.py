"""A study's figures as Markdown."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from docmt_tf.evaluation.comparison import SIGNIFICANCE_LEVEL
from docmt_tf.evaluation.contrastive import format_interval
from recipes.study.results import Entry

# Heading, key and format. A column that no row of a table has is left out.
_ROW_COLUMNS = (
    ("Dev BLEU", "dev_bleu", ".1f"),
    ("BLEU", "bleu", ".1f"),
    ("p", "p_bleu", ".3f"),
    ("TER", "ter", ".1f"),
    ("METEOR", "meteor", ".1f"),
    ("CXMI", "cxmi", "+.2f"),
    ("Wrong context", "cxmi_wrong_context", "+.2f"),
    ("Minutes", "minutes", ".1f"),
    ("Their BLEU", "published_bleu", ".1f"),
    ("Their TER", "published_ter", ".1f"),
)
_START_COLUMNS = (*_ROW_COLUMNS, ("Target tokens a second", "tokens_per_second", ",.0f"))
_LEGEND = (
    f"\\* differs from the table's first row, for better or worse, at p < {SIGNIFICANCE_LEVEL}.\n"
)


def format_tables(results: Mapping[str, Any]) -> str:
    sections = {"Starting models": _systems(results["starts"], _START_COLUMNS)}
    sections |= {title: _systems(rows, _ROW_COLUMNS) for title, rows in results["tables"].items()}
    entries = [entry for rows in results["tables"].values() for entry in rows]
    if any(entry.get("contrastive") for entry in entries):
        sections["Context"] = _context(entries, "`{name}`")
    if len(results["seeds"]) > 1:
        sections["Seeds"] = _seeds(results["seeds"])
    tables = [f"### {title}\n\n{table}\n" for title, table in sections.items()]
    return "\n".join([_LEGEND, *tables])


def _systems(entries: Sequence[Entry], columns: Sequence[tuple[str, str, str]]) -> str:
    entries = [entry | {"p_bleu": entry.get("p_values", {}).get("bleu")} for entry in entries]
    columns = [c for c in columns if any(entry.get(c[1]) is not None for entry in entries)]
    rows = [
        [f"`{entry['name']}`", *(_cell(entry, key, spec) for _, key, spec in columns)]
        for entry in entries
    ]
    return _markdown(["System", *(heading for heading, _, _ in columns)], rows)


def _cell(entry: Entry, key: str, spec: str) -> str:
    if entry.get(key) is None:
        return ""
    p_value = entry.get("p_values", {}).get(key)
    is_significant = p_value is not None and p_value < SIGNIFICANCE_LEVEL
    return format(entry[key], spec) + "\\*" * is_significant


def _context(entries: Sequence[Entry], label: str) -> str:
    cells = list(map(_context_cells, entries))
    rows = [[label.format_map(x), *own.values()] for x, own in zip(entries, cells, strict=True)]
    return _markdown(["System", *cells[0]], rows)


def _context_cells(entry: Entry) -> dict[str, str]:
    """With 95% intervals. Each further set gets a column for each of its tags."""
    cells = {"CXMI": "", "Above its control": ""}
    if "cxmi" in entry:
        lead = entry["cxmi"] - entry["cxmi_wrong_context"]
        cells["CXMI"] = f"{entry['cxmi']:+.2f} ± {entry['cxmi_margin']:.2f}"
        cells["Above its control"] = f"{lead:+.2f} ± {entry['cxmi_lead_margin']:.2f}"
    (name, first), *others = entry["contrastive"].items()
    cells[name] = _share(first)
    cells["Gain"] = f"{entry['gain']:+.1f} ± {entry['gain_margin']:.1f}" if "gain" in entry else ""
    shares = {"Written": first["written"]}
    shares |= {tag: share for _, result in others for tag, share in result["by_tag"].items()}
    return cells | {heading: _share(share) for heading, share in shares.items()}


def _share(share: Mapping[str, Any]) -> str:
    if not share["items"]:
        return ""
    return f"{share['accuracy']:.1f} ({format_interval(share['interval'])})"


def _seeds(pairs: Sequence[Sequence[Entry]]) -> str:
    figures = {"bleu": "BLEU", "accuracy": "Contrastive accuracy"}
    tables = [_over_seeds(pairs, *x) for x in figures.items() if x[0] in pairs[0][0]]
    if "contrastive" in pairs[0][0]:
        tables.append(_context([x for pair in pairs for x in pair], "`{name}`, seed {seed}"))
    return "\n\n".join(tables)


def _over_seeds(pairs: Sequence[Sequence[Entry]], key: str, heading: str) -> str:
    sentences, windows = zip(*pairs, strict=True)
    gains = [{key: window[key] - sentence[key]} for sentence, window in pairs]
    rows = [
        [label, *(_cell(entry, key, spec) for entry in entries), _spread(entries, key, spec)]
        for label, entries, spec in (
            (f"`{sentences[0]['name']}`", sentences, ".1f"),
            (f"`{windows[0]['name']}`", windows, ".1f"),
            ("Difference", gains, "+.1f"),
        )
    ]
    seeds = [f"Seed {entry['seed']}" for entry in sentences]
    return _markdown([heading, *seeds, "Mean ± standard deviation"], rows)


def _spread(entries: Sequence[Entry], key: str, spec: str) -> str:
    scores = [entry[key] for entry in entries]
    return f"{statistics.fmean(scores):{spec}} ± {statistics.stdev(scores):.1f}"


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return tabulate(rows, header, tablefmt="github", disable_numparse=True)
