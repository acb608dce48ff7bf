"""Writes the training documents and contrastive development sets of one language."""

import argparse
import dataclasses
import json
import random
from collections import Counter
from pathlib import Path

from docmt_tf.atomic import write_text
from docmt_tf.errors import UserError
from recipes.context_data import (
    address,
    gender,
    general,
    glossary,
    labels,
    letters,
    pronouns,
    terms,
)
from recipes.context_data.examples import Example, write_contrastive, write_documents
from recipes.context_data.languages import LANGUAGES, Language
from recipes.context_data.material import Material, divide
from recipes.context_data.sentences import STOCK_NAME, Pair, read_lone_pairs, read_runs

TRAINING_SETS = {
    "general": (general.examples, 6000),
    "pronouns": (pronouns.examples, 6000),
    "gender": (gender.examples, 2000),
    "terms": (terms.examples, 1000),
    "letters": (letters.examples, 1200),
    "labels": (labels.examples, 1100),
}
PER_FORM, WITH_TERMS = 3000, 5000
DEV_SETS = {
    "dev-pronouns": (pronouns.examples, 330),
    "dev-gender": (gender.examples, 150),
    "dev-terms": (terms.examples, 100),
}


def build(
    corpora: Path, language: Language, output: Path, seed: int, formality: Path | None = None
) -> None:
    training, held_out = divide(list(read_runs(corpora, language)), language)
    training = with_lone_pairs(training, read_lone_pairs(corpora, language))
    sets = {
        name: make(training, count, random.Random(f"{seed} {name}"))
        for name, (make, count) in TRAINING_SETS.items()
    }
    cocoa = address.read_cocoa(formality, language) if formality else []
    sets |= address.sets(training, cocoa, PER_FORM, random.Random(f"{seed} address"))
    sets["glossary"], entries = glossary.sets(
        training, WITH_TERMS, random.Random(f"{seed} glossary")
    )
    write_text(output / "glossary.tsv", "".join("\t".join(entry) + "\n" for entry in entries))
    held_back = cocoa[:: address.HELD_OUT_EVERY]
    write_text(output / "dev-formality.jsonl", "".join(json.dumps(x) + "\n" for x in held_back))
    trained_on = set()
    for name, examples in sets.items():
        random.Random(f"{seed} {name}").shuffle(examples)  # Any prefix is then a fair sample.
        write_documents(examples, output / name, language.code)
        trained_on.update(pair.source for example in examples for pair in example.pairs)
        print(describe(name, examples))
    for name, (make, count) in DEV_SETS.items():
        examples = make(held_out, count, random.Random(f"{seed} {name}"), for_scoring=True)
        # Chat and scripture repeat sentences across documents.
        examples = [e for e in examples if e.pairs[e.focus].source not in trained_on]
        write_contrastive(examples, output / f"{name}.jsonl")
        print(describe(name, examples))


def with_lone_pairs(material: Material, pairs: list[Pair]) -> Material:
    """A quarter of Tatoeba mentions Tom, and serves only to teach names."""
    return dataclasses.replace(
        material,
        lone_pairs=tuple(pair for pair in pairs if not STOCK_NAME.search(pair.source)),
        named_pairs=tuple(x for x in pairs if [*map(STOCK_NAME.findall, x)] == [["Tom"], ["Tom"]]),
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
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    try:
        build(flags.corpora, LANGUAGES[flags.language], flags.output, flags.seed, flags.formality)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
