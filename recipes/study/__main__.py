"""Trains and compares every system of the two papers. The same command resumes.

python -m recipes.study configs/study/chat.cfg runs/study --row_steps=400 --jobs=2
"""

import argparse
import asyncio
import json
import logging
import signal
import sys
from pathlib import Path

from docmt_tf.errors import UserError
from docmt_tf.evaluation.meteor import require_meteor
from docmt_tf.storage import atomic
from recipes.study.plan import Plan
from recipes.study.results import gather_results
from recipes.study.rows import NETWORKS, TRANSFORMER
from recipes.study.runner import Runner
from recipes.study.tables import format_tables


def run_study(plan: Plan, jobs: int) -> str:
    """Writes the figures into the study's folder, and returns the tables."""
    require_meteor()
    plan.check()
    asyncio.run(Runner(plan, jobs).finish_study())
    results = gather_results(plan)
    tables = format_tables(results)
    atomic.write_text(plan.folder / "results.json", json.dumps(results, indent=2) + "\n")
    atomic.write_text(plan.folder / "tables.md", tables)
    return tables


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def main() -> None:
    names = [network.name for network in NETWORKS]
    rows = [row.name for network in NETWORKS for row in network.rows + network.variants]
    windows = [row.name for row in TRANSFORMER.rows[1:]]
    parser = argparse.ArgumentParser("python -m recipes.study", description=__doc__)
    add = parser.add_argument
    add("base", type=Path, help="flagfile with the corpora; it overrides the papers' settings")
    add("folder", type=Path, help="takes the runs, tables.md and results.json")
    add("--row_steps", type=count, required=True, help="steps from a sentence model to a row")
    add("--seeds", type=count, default=3, help="of the sentence Transformer and one window")
    add("--networks", nargs="+", choices=names, default=names)
    add("--rows", nargs="+", choices=rows, metavar="ROW", help="these, and their sentence models")
    add("--headline", choices=windows, metavar="ROW", help="the window that --seeds repeats")
    add("--contrastive_sets", nargs="+", type=Path, default=[], help="the first is also translated")
    add("--jobs", type=count, default=1, help="runs side by side, which share the cores")
    options = parser.parse_args()
    networks = [network for network in NETWORKS if network.name in options.networks]
    if options.rows:
        networks = [network.with_rows([*options.rows, options.headline]) for network in networks]
    plan = Plan(
        options.folder,
        options.base,
        options.row_steps,
        options.seeds,
        networks,
        options.contrastive_sets,
        options.headline,
    )

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("recipes").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        print(run_study(plan, options.jobs))
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes.")


if __name__ == "__main__":
    main()
