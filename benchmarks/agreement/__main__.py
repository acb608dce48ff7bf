"""Measures how often the German pronoun that a model writes agrees with the noun that it wrote.

Run from the repository's root: python -m benchmarks.agreement --model=en-de
The items are model-written and balanced over the three genders. Never train or tune on them.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import docmt_tf
from benchmarks.agreement.judge import Item, Verdict, judge, read_items
from docmt_tf.errors import UserError
from docmt_tf.evaluation.contrastive import accuracy, format_interval
from docmt_tf.evaluation.metrics import format_table
from docmt_tf.storage.atomic import write_text

_HEADER = ("", "Items", "Agreement", "95% interval", "Disagrees", "No noun", "No pronoun")
_FAILURES = (Verdict.DISAGREES, Verdict.NO_NOUN, Verdict.NO_PRONOUN)


def main(argv: Sequence[str] | None = None) -> None:
    options = _parse(argv)
    items = read_items()
    translator = docmt_tf.Translator.load(
        options.model,
        target_language="de",
        use_context=options.use_context,
        joined_context=options.joined_context,
    )
    translations = translator.translate([list(item.source) for item in items])
    verdicts = [judge(*pair) for pair in zip(items, translations, strict=True)]
    print(_format_verdicts(items, verdicts))
    if options.output:
        records = (
            {"source": item.source, "translation": list(translation), "verdict": verdict}
            for item, translation, verdict in zip(items, translations, verdicts, strict=True)
        )
        lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
        write_text(options.output, "".join(lines))


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agreement", description=__doc__)
    parser.add_argument("--model", default="en-de", help="an English-German model")
    parser.add_argument(
        "--nouse_context", dest="use_context", action="store_false", help="each sentence alone"
    )
    parser.add_argument("--joined_context", action="store_true", help="for a sentence model")
    parser.add_argument("--output", type=Path, help="JSON Lines: each translation and its verdict")
    return parser.parse_args(argv)


def _format_verdicts(items: Sequence[Item], verdicts: Sequence[Verdict]) -> str:
    groups = {"All": list(verdicts)}
    for item, verdict in zip(items, verdicts, strict=True):
        groups.setdefault(item.gender, []).append(verdict)
    rows = [[name, *_cells(group)] for name, group in groups.items()]
    return format_table([_HEADER, *rows], "<>>>>>>")


def _cells(verdicts: Sequence[Verdict]) -> list[str]:
    """An item whose noun or pronoun is not identified counts as wrong."""
    summary = accuracy([verdict is Verdict.AGREES for verdict in verdicts])
    failures = [str(verdicts.count(failure)) for failure in _FAILURES]
    share, interval = f"{summary['accuracy']:.1f}%", format_interval(summary["interval"])
    return [str(len(verdicts)), share, interval, *failures]


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as error:
        sys.exit(str(error))
