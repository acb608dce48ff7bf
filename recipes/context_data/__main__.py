"""Writes the training documents and contrastive development sets of one language."""

import argparse
import dataclasses
import json
import random
import re
from collections import Counter
from pathlib import Path

from docmt_tf.errors import UserError
from docmt_tf.storage.atomic import write_text
from recipes.context_data import (
    address,
    conventions,
    distance,
    everyday,
    frames,
    gender,
    general,
    glossary,
    grammar,
    labels,
    letters,
    mixture,
    packages,
    pronouns,
    senses,
    software,
    terms,
)
from recipes.context_data.examples import Example, write_contrastive, write_documents
from recipes.context_data.languages import LANGUAGES, Language
from recipes.context_data.material import Material, divide
from recipes.context_data.sentences import read_documents, read_lone_pairs, read_runs, read_titles
from recipes.context_data.translations import Translations

DEMO = Path(__file__).parents[2] / "examples/flea-market.txt"
PLAIN_SETS = {
    "general": (general.examples, 5000),
    "stories": (general.stories, 4000),
    "pronouns": (pronouns.examples, 12_000),
    "frames": (frames.examples, 2400),
    "gender": (gender.examples, 3000),
    "senses": (senses.examples, 2400),
    "letters": (letters.examples, 1200),
    "labels": (labels.examples, 1500),
    "measures": (conventions.calendar_and_units, 2000),
    "formulas": (conventions.formulas, 500),
}
ORDERS, PARTICLES, INITIALS = 1200, 1800, 800
EVERYDAY, CONVERSATIONS, TERMS, PER_FORM, WITH_TERMS = 24_000, 4000, 4000, 3000, 5000
DEV_PRONOUNS, DEV_GENDER, DEV_SENSES, DEV_FRAMED = 600, 300, 300, 100


def build(
    corpora: Path,
    language: Language,
    output: Path,
    seed: int,
    formality: Path | None = None,
    unpacked: Path | None = None,  # The folder of `packages.fetch`.
) -> None:
    def rng(name: str) -> random.Random:
        return random.Random(f"{seed} {name}")

    training, held_out = read_material(corpora, language)
    translations = Translations(training.pairs, language)
    by_form = address.label(training.pairs, language)
    cocoa = address.read_cocoa(formality, language) if formality else []
    sets = {name: make(training, count, rng(name)) for name, (make, count) in PLAIN_SETS.items()}
    sets["everyday"] = everyday.sentences(training, by_form, EVERYDAY, rng("everyday"))
    sets["speech"] = everyday.conversations(training, by_form, CONVERSATIONS, rng("speech"))
    sets["terms"] = terms.examples(translations, TERMS, rng("terms"))
    sets |= address.sets(training, by_form, cocoa, PER_FORM, rng("address"))
    sets["glossary"], entries = glossary.sets(training, WITH_TERMS, rng("glossary"))
    # A language or its corpora may have none of these.
    rare = grammar.orders(by_form, language, ORDERS, rng("orders"))
    plain = [*by_form.neutral, *by_form.formal, *by_form.informal]
    rare["particles"] = grammar.particles(plain, language, PARTICLES, rng("particles"))
    rare["initials"] = grammar.initials(plain, INITIALS, rng("initials"))
    rare |= software.sets(unpacked, training, rng("software")) if unpacked else {}
    sets |= {name: examples for name, examples in rare.items() if examples}
    sets = {name: without_demo(examples) for name, examples in sets.items()}
    spreader = distance.Spreader(training, by_form, lambda pair: not distance.is_dev_filler(pair))
    for name in ("pronouns", "frames", "terms", "gender"):
        sets[name] = spreader.spread(sets[name], rng(f"far {name}"), are_people=name == "gender")
    write_text(output / "glossary.tsv", "".join("\t".join(entry) + "\n" for entry in entries))
    held_back = cocoa[:: address.HELD_OUT_EVERY]
    write_text(output / "dev-formality.jsonl", "".join(json.dumps(x) + "\n" for x in held_back))
    for name, examples in sets.items():
        rng(name).shuffle(examples)  # Any prefix is then a fair sample.
        write_documents(examples, output / name, language.code)
        print(describe(name, examples))
    write_shortlist_text(corpora, language, sets["general"], output)
    mixture.write_flagfile(output, language.code)

    # Chats repeat sentences across documents.
    written = {pair.source for examples in sets.values() for x in examples for pair in x.pairs}
    known = written | {pair.source for pair in training.pairs}
    unseen_senses = dataclasses.replace(training, frames=held_out.frames)
    dev_sets = {
        "dev-pronouns": pronouns.dev_examples(held_out, DEV_PRONOUNS, rng("dev-pronouns"))
        + frames.dev_pronouns(held_out, DEV_FRAMED, rng("dev-frames")),
        "dev-gender": gender.twins(held_out, DEV_GENDER, rng("dev-gender")),
        "dev-senses": senses.examples(unseen_senses, DEV_SENSES, rng("dev-senses")),
        "dev-terms": terms.dev_examples(held_out, translations, known)
        + frames.dev_terms(held_out, DEV_FRAMED, rng("dev-terms")),
    }
    spreader = distance.Spreader(
        training, by_form, lambda pair: distance.is_dev_filler(pair) and pair.source not in written
    )
    repeated = [x for x in dev_sets["dev-terms"] if x.label != "sense"]
    near = {"pronoun": dev_sets["dev-pronouns"], "gender": dev_sets["dev-gender"], "term": repeated}
    dev_sets["dev-far"] = [
        example._replace(label=tag)
        for tag, examples in near.items()
        for example in spreader.all_far(examples, rng(f"dev-far {tag}"), are_people=tag == "gender")
    ]
    for name, examples in dev_sets.items():
        examples = [x for x in examples if x.pairs[x.focus].source not in known]
        write_contrastive(examples, output / f"{name}.jsonl")
        print(describe(name, examples))


def without_demo(examples: list[Example]) -> list[Example]:
    """The models are read on the demo, whose plain sentences the corpora can have by chance."""
    lines = DEMO.read_text(encoding="utf-8").lower().splitlines()
    phrases = [line.partition(" ")[2].rstrip(".") for line in lines if line]
    has_phrase = re.compile(rf"\b(?:{'|'.join(map(re.escape, phrases))})\b").search
    return [x for x in examples if not any(has_phrase(pair.source.lower()) for pair in x.pairs)]


def write_shortlist_text(
    corpora: Path, language: Language, passages: list[Example], output: Path
) -> None:
    lines = [pair.target for example in passages for pair in example.pairs]
    for corpus in language.shortlist_corpora:
        if has_split(corpora, corpus, "train", language):
            documents = read_documents(corpora, corpus, "train", language)
            lines += [line for document in documents for line in document.target]
    write_text(output / f"shortlist.{language.code}", "".join(f"{line}\n" for line in lines))


def has_split(corpora: Path, corpus: str, split: str, language: Language) -> bool:
    return any(corpora.glob(f"{corpus}-en-{language.code}/{split}.*"))


def require_all(corpora: Path, language: Language, formality: Path | None) -> None:
    """Names at once every file that the bundled models train on, and that is not there."""
    code, missing = language.code, []
    for corpus in (*language.general_quotas, *language.story_quotas):
        paths = [corpora / f"{corpus}-en-{code}/train.{x}" for x in ("en", code, "docids")]
        if not any(all(Path(f"{x}{suffix}").exists() for x in paths) for suffix in ("", ".gz")):
            missing.append(
                f"{paths[0].parent}/train.{{en,{code},docids}}: {language.homes[corpus]}"
            )
    tatoeba = corpora / f"tatoeba-en-{code}"
    if not all((tatoeba / f"train.{side}.gz").exists() for side in ("en", code)):
        missing.append(f"{tatoeba}/train.{{en,{code}}}.gz: tatoeba.org")
    cocoa = (formality or Path("FORMALITY")) / f"train-en-{code}.jsonl"
    if not cocoa.exists():
        missing.append(f"{cocoa}: github.com/amazon-science/contrastive-controlled-mt")
    if missing:
        heading = "These corpora are missing; recipes/README.md#corpora gives their format."
        raise UserError("\n  ".join([heading, *missing]))


def read_material(corpora: Path, language: Language) -> tuple[Material, Material]:
    """Only the general corpora must be there."""

    def present(corpus: str, split: str) -> bool:
        is_there = has_split(corpora, corpus, split, language)
        if not is_there:
            print(f"Going without {corpus}-en-{language.code}/{split}, which is not in {corpora}.")
        return is_there

    stories = [name for name in language.story_quotas if present(name, "train")]
    training = [(name, "train") for name in (*stories, *language.general_quotas)]
    return divide(
        list(read_runs(corpora, language, training)),
        language,
        read_lone_pairs(corpora, language) if present("tatoeba", "train") else (),
        read_titles(corpora, language) if "storybooks" in stories else (),
        list(read_runs(corpora, language, [x for x in language.dev_splits if present(*x)])),
    )


def describe(name: str, examples: list[Example]) -> str:
    lengths = [pair.length for example in examples for pair in example.pairs]
    counts = Counter(example.origin for example in examples)
    counts.update(sorted(example.label for example in examples if example.label))
    return (
        f"{name}: {len(examples)} documents, {len(lengths)} sentences of "
        f"{sum(lengths) / max(len(lengths), 1):.1f} words; "
        + ", ".join(f"{key} {count}" for key, count in counts.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.context_data", description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="holds ntrex-en-de/ and so on")
    parser.add_argument("--language", choices=LANGUAGES, required=True, help="the target language")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write")
    parser.add_argument("--formality", type=Path, help="holds CoCoA-MT's train-en-xx.jsonl")
    parser.add_argument("--packages", type=Path, help="takes LibreOffice's and Firefox's text")
    parser.add_argument("--complete", action="store_true", help="stop if a corpus is missing")
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    language = LANGUAGES[flags.language]
    if flags.complete and not flags.packages:
        parser.error("--complete needs --packages.")
    try:
        if flags.complete:
            require_all(flags.corpora, language, flags.formality)
        if flags.packages:
            packages.fetch(flags.packages, language.code)
        build(flags.corpora, language, flags.output, flags.seed, flags.formality, flags.packages)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
