"""Writes the training documents and contrastive development sets of one language."""

import argparse
import dataclasses
import json
import random
from collections import Counter
from pathlib import Path

from docmt_tf.errors import UserError
from docmt_tf.storage.atomic import write_text
from recipes.context_data import (
    address,
    everyday,
    frames,
    gender,
    general,
    glossary,
    labels,
    letters,
    pronouns,
    senses,
    terms,
)
from recipes.context_data.examples import Example, write_contrastive, write_documents
from recipes.context_data.languages import LANGUAGES, Language
from recipes.context_data.material import Material, divide
from recipes.context_data.sentences import read_lone_pairs, read_runs, read_titles
from recipes.context_data.translations import Translations

PLAIN_SETS = {
    "general": (general.examples, 5000),
    "stories": (general.stories, 4000),
    "pronouns": (pronouns.examples, 12_000),
    "frames": (frames.examples, 2400),
    "gender": (gender.examples, 3000),
    "senses": (senses.examples, 2400),
    "letters": (letters.examples, 1200),
    "labels": (labels.examples, 1500),
}
EVERYDAY, CONVERSATIONS, TERMS, PER_FORM, WITH_TERMS = 24_000, 4000, 4000, 3000, 5000
DEV_PRONOUNS, DEV_GENDER, DEV_SENSES, DEV_FRAMED = 600, 300, 300, 100


def build(
    corpora: Path, language: Language, output: Path, seed: int, formality: Path | None = None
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
    write_text(output / "glossary.tsv", "".join("\t".join(entry) + "\n" for entry in entries))
    held_back = cocoa[:: address.HELD_OUT_EVERY]
    write_text(output / "dev-formality.jsonl", "".join(json.dumps(x) + "\n" for x in held_back))
    for name, examples in sets.items():
        rng(name).shuffle(examples)  # Any prefix is then a fair sample.
        write_documents(examples, output / name, language.code)
        print(describe(name, examples))

    # Chats repeat sentences across documents.
    known = {pair.source for pair in training.pairs}
    known.update(pair.source for examples in sets.values() for x in examples for pair in x.pairs)
    unseen_senses = dataclasses.replace(training, frames=held_out.frames)
    dev_sets = {
        "dev-pronouns": pronouns.dev_examples(held_out, DEV_PRONOUNS, rng("dev-pronouns"))
        + frames.dev_pronouns(held_out, DEV_FRAMED, rng("dev-frames")),
        "dev-gender": gender.twins(held_out, DEV_GENDER, rng("dev-gender")),
        "dev-senses": senses.examples(unseen_senses, DEV_SENSES, rng("dev-senses")),
        "dev-terms": terms.dev_examples(held_out, translations, known)
        + frames.dev_terms(held_out, DEV_FRAMED, rng("dev-terms")),
    }
    for name, examples in dev_sets.items():
        examples = [x for x in examples if x.pairs[x.focus].source not in known]
        write_contrastive(examples, output / f"{name}.jsonl")
        print(describe(name, examples))


def read_material(corpora: Path, language: Language) -> tuple[Material, Material]:
    """Only the general corpora must be there."""

    def present(corpus: str, split: str) -> bool:
        is_there = any(corpora.glob(f"{corpus}-en-{language.code}/{split}.*"))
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
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    try:
        build(flags.corpora, LANGUAGES[flags.language], flags.output, flags.seed, flags.formality)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
