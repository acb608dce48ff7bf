"""Writes the training documents and contrastive development sets of one language."""

import argparse
import dataclasses
import random
from collections import Counter
from pathlib import Path

from docmt_tf.errors import UserError
from recipes.context_data import gender, general, labels, letters, pronouns, terms
from recipes.context_data.examples import Example, write_contrastive, write_documents
from recipes.context_data.languages import LANGUAGES, Language
from recipes.context_data.material import divide
from recipes.context_data.sentences import read_lone_pairs, read_runs

TRAINING_SETS = {
    "general": (general.examples, 6000),
    "pronouns": (pronouns.examples, 6000),
    "gender": (gender.examples, 2000),
    "terms": (terms.examples, 1000),
    "letters": (letters.examples, 1200),
    "labels": (labels.examples, 1100),
}
DEV_SETS = {
    "dev-pronouns": (pronouns.examples, 330),
    "dev-gender": (gender.examples, 150),
    "dev-terms": (terms.examples, 100),
}


def build(corpora: Path, language: Language, output: Path, seed: int) -> None:
    training, held_out = divide(list(read_runs(corpora, language)), language)
    lone_pairs = tuple(read_lone_pairs(corpora, language))
    training = dataclasses.replace(training, lone_pairs=lone_pairs)
    trained_on = set()
    for name, (make, count) in TRAINING_SETS.items():
        rng = random.Random(f"{seed} {name}")
        examples = make(training, count, rng)
        rng.shuffle(examples)  # Any prefix of a file is then a fair sample.
        write_documents(examples, output / name, language.code)
        trained_on.update(pair.source for example in examples for pair in example.pairs)
        print(describe(name, examples))
    for name, (make, count) in DEV_SETS.items():
        examples = make(held_out, count, random.Random(f"{seed} {name}"), for_scoring=True)
        # Chat and scripture repeat sentences across documents.
        examples = [e for e in examples if e.pairs[e.focus].source not in trained_on]
        write_contrastive(examples, output / f"{name}.jsonl")
        print(describe(name, examples))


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
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    try:
        build(flags.corpora, LANGUAGES[flags.language], flags.output, flags.seed)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
