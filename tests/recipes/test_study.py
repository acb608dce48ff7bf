import dataclasses
import json

import pytest

from docmt_tf.cli.flags import parse_flags
from docmt_tf.config import ModelConfig
from docmt_tf.errors import UserError
from docmt_tf.evaluation.published_sets import RIGHT
from recipes.study.__main__ import run_study
from recipes.study.plan import Plan
from recipes.study.results import paired_gain
from recipes.study.rows import CONFIGS, GRU, NETWORKS, TRANSFORMER
from recipes.study.tables import format_tables
from tests import tasks


@pytest.fixture
def plan(tmp_path):
    corpora = [
        flag
        for split, count in [("train", 200), ("dev", 10), ("test", 10)]
        for flag in tasks.write_corpus(tmp_path, count=count, split=split, seed=count)
    ]
    base = tmp_path / "base.cfg"
    base.write_text(
        "\n".join([tasks.TINY, *corpora, "--max_steps=60", "--max_epochs=99", "--norepair"])
    )
    return Plan(tmp_path / "study", base, row_steps=150, seeds=2, networks=NETWORKS)


def test_the_study_has_every_row_of_the_papers():
    flagfiles = [network.flagfile(row) for network in NETWORKS for row in network.rows]
    assert sorted(flagfiles) == sorted(CONFIGS.glob("*2018/*.cfg"))


def test_a_variant_is_a_row_only_when_it_is_named():
    (variant,) = GRU.variants
    assert variant not in GRU.with_rows(["wang"]).rows
    named = GRU.with_rows([variant.name])
    assert named.rows == (GRU.rows[0], variant)
    config = ModelConfig().updated(parse_flags([f"--flagfile={named.flagfile(variant)}"]))
    assert config.context.mean_cells


@pytest.mark.parametrize("base", ["chat.cfg", "french.cfg", "iwslt.cfg"])
def test_every_row_continues_its_networks_model_for_the_same_steps(base, tmp_path):
    plan = Plan(tmp_path, CONFIGS / "study" / base, row_steps=7, seeds=3, networks=NETWORKS)
    for network in NETWORKS:
        for run in plan.rows(network):
            start, given = parse_flags(plan.flags(run.start)), parse_flags(plan.flags(run))
            began = ModelConfig().updated(start)
            assert began.context.is_sentence_level
            assert began.updated(given).network == began.network
            assert (given["model"], given["max_steps"]) == (start["model_dir"], 7)


def test_a_networks_own_flagfile_reaches_no_other(plan):
    plan.base.with_name("base.gru.cfg").write_text("--width=32")
    widths = [parse_flags(plan.flags(plan.rows(n)[1]))["width"] for n in (GRU, TRANSFORMER)]
    assert widths == [32, 64]


def test_a_study_that_has_begun_refuses_other_settings(plan):
    plan.check()
    longer = dataclasses.replace(plan, row_steps=999)
    longer.check()
    (plan.rows(GRU)[0].start.folder / "checkpoints").mkdir(parents=True)
    longer.check()
    with pytest.raises(UserError, match="another --row_steps"):
        plan.check()


def table_rows(results):
    lines = format_tables(results).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_tables_mark_what_is_significant_and_leave_out_empty_columns():
    def pair(seed, gain, p_value):
        window = {"name": "window", "seed": seed, "bleu": 30 + gain, "p_values": {"bleu": p_value}}
        return [{"name": "alone", "seed": seed, "bleu": 30}, window]

    pairs = [pair(1, 2, 0.01), pair(2, 0, 1.0)]
    rows = table_rows({"starts": pairs[0][:1], "tables": {"Rows": pairs[0]}, "seeds": pairs})
    assert ["System", "BLEU", "p"] in rows
    assert ["`window`", "32.0\\*", "30.0", "31.0 ± 1.4"] in rows
    assert ["Difference", "+2.0", "+0.0", "+1.0 ± 1.4"] in rows


def test_the_context_table_has_intervals_and_a_column_for_each_further_tag():
    share = {"accuracy": 75, "interval": [70, 80], "items": 9}
    sets = {"pronouns": {**share, "written": {"items": 0}}, "links": {"by_tag": {"far": share}}}
    gains = {"cxmi": 0.5, "cxmi_margin": 0.1, "cxmi_wrong_context": -1, "cxmi_lead_margin": 0.2}
    entries = [
        {"name": "alone", "contrastive": sets},
        {"name": "wide", "contrastive": sets, "gain": 3, "gain_margin": 1, **gains},
    ]
    rows = table_rows({"starts": [], "tables": {"Rows": entries}, "seeds": []})
    assert ["System", "CXMI", "Above its control", "pronouns", "Gain", "Written", "far"] in rows
    interval = "75.0 (70.0-80.0)"
    assert ["`wide`", "+0.50 ± 0.10", "+1.50 ± 0.20", interval, "+3.0 ± 1.0", "", interval] in rows


def test_each_seed_has_its_own_rows_of_context_figures():
    share = {"accuracy": 75, "interval": [70, 80], "items": 9, "written": {"items": 0}}

    def pair(seed, gain):
        alone = {"name": "alone", "seed": seed, "bleu": 30, "contrastive": {"pronouns": share}}
        return [alone, alone | {"name": "wide", "gain": gain, "gain_margin": 1}]

    rows = table_rows({"starts": [], "tables": {}, "seeds": [pair(1, 3), pair(2, -2)]})
    assert ["`wide`, seed 1", "", "", "75.0 (70.0-80.0)", "+3.0 ± 1.0", ""] in rows
    assert ["`wide`, seed 2", "", "", "75.0 (70.0-80.0)", "-2.0 ± 1.0", ""] in rows


def test_a_gain_has_a_margin_only_from_the_items_on_which_the_two_runs_differ(plan):
    items = plan.base.with_name("items.jsonl")
    item = {"source_before": [], "source": "It.", "candidates": ["Il.", "Elle."], RIGHT: 1}
    items.write_text(f"{json.dumps(item)}\n" * 4)
    runs, right, wrong = plan.rows(GRU)[:2], "-2\t-1\n", "-1\t-2\n"
    for run, count in zip(runs, (2, 3), strict=True):
        run.folder.mkdir(parents=True)
        run.scores_file(items).write_text(right * count + wrong * (4 - count))
    gain = paired_gain(items, runs[1], runs[0])
    assert gain == {"gain": 25, "gain_margin": pytest.approx(49, abs=0.01)}
    assert paired_gain(items, runs[0], runs[0]) == {"gain": 0, "gain_margin": 0}


def test_the_rows_flagfile_reaches_no_starting_model_and_is_fixed_once_a_row_has_begun(plan):
    flagfile, row = plan.base.with_name("base.rows.cfg"), plan.rows(GRU)[1]
    flagfile.write_text("--dropout=0.4")
    assert [parse_flags(plan.flags(run))["dropout"] == 0.4 for run in (row, row.start)] == [1, 0]
    plan.check()
    (row.folder / "checkpoints").mkdir(parents=True)
    flagfile.write_text("--dropout=0.3")
    with pytest.raises(UserError, match="another --dropout"):
        plan.check()


@pytest.mark.slow
def test_a_study_finds_the_window_that_holds_the_cue_and_resumes(plan):
    items = plan.base.with_name("pronouns.jsonl")
    tasks.write_contrastive_set(items, tasks.examples("previous", 40, seed=1))
    networks = [TRANSFORMER.with_rows(["transformer_prev1"])]
    plan = dataclasses.replace(plan, seeds=1, networks=networks, contrastive_sets=[items])
    run_study(plan, jobs=2)
    results = json.loads((plan.folder / "results.json").read_text())
    alone, window = results["tables"][TRANSFORMER.title]
    assert window["ter"] < alone["ter"]
    assert window["cxmi"] > max(window["cxmi_wrong_context"], 0)
    assert window["gain"] == pytest.approx(window["accuracy"] - alone["accuracy"])
    assert window["gain"] > window["gain_margin"]
    assert window["minutes"] > 0

    finished, unfinished = plan.rows(plan.networks[0])
    log, metrics = finished.log.read_bytes(), unfinished.metrics()
    unfinished.metrics_file.unlink()
    assert run_study(plan, jobs=1) == (plan.folder / "tables.md").read_text()
    assert "already ended" in unfinished.log.read_text()
    assert (finished.log.read_bytes(), unfinished.metrics()["bleu"]) == (log, metrics["bleu"])
