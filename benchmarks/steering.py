"""Does a model keep to a form of address, and to a glossary?

python -m benchmarks.steering formality formality/test-en-de.jsonl
python -m benchmarks.steering changes film.en.vtt
python -m benchmarks.steering terms corpora/ted-en-de/test,corpora/news-en-de/test --seen=GLOSSARY
python -m benchmarks.steering time corpora/ted-en-de/test
python -m benchmarks.steering poll corpora/ted-en-de/dev --count=4
"""

import argparse
import itertools
import json
import random
import re
import time
from collections import Counter
from pathlib import Path

import wordfreq

from benchmarks.contest import ratio, warm_up
from docmt_tf import Document, Glossary, Translator
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.evaluation.metrics import bleu
from docmt_tf.files.file_translation import FileOptions, read_layout
from docmt_tf.storage.locations import default_cache_dir
from docmt_tf.text import address

FORMS = ("formal", "informal")
WORD = re.compile(r"[^\W\d]+")


def judged_form(hypothesis: str, item: dict[str, str]) -> str | None:
    """CoCoA-MT's rule: it has a marked phrase of one reference, and none of the other."""

    def has(form: str) -> bool:
        phrases = re.findall(r"\[F\](.*?)\[/F\]", item[form])
        return any(re.search(rf"(?<!\w){re.escape(x)}(?!\w)", hypothesis) for x in phrases)

    found = [form for form in FORMS if has(form)]
    return found[0] if len(found) == 1 else None


def formality(translator: Translator, options: argparse.Namespace) -> None:
    items = list(map(json.loads, Path(options.path).read_text(encoding="utf-8").splitlines()))
    for form in FORMS:
        found = translator.translate([[item["source"]] for item in items], formality=form)
        verdicts = Counter(
            judged_form(text, item) for (text,), item in zip(found, items, strict=True)
        )
        judged = len(items) - verdicts[None]
        print(f"{form}: {verdicts[form] / judged:.1%} of the {judged} judged, among {len(items)}")


def changes(translator: Translator, options: argparse.Namespace) -> None:
    """By the product's own rules, so read the translations too."""
    (sources,) = read_layout(options.path, FileOptions(language="en")).documents
    for form in (*FORMS, "auto", "free"):
        (found,) = translator.translate([sources], formality=form)
        shown = address.forms_of(sources, found, translator.config.language_pair)
        seen = [
            name
            for row in zip(*shown, strict=True)
            for name, has in zip(FORMS, row, strict=True)
            if has
        ]
        print(
            f"{form}: {sum(a != b for a, b in itertools.pairwise(seen))} changes; {Counter(seen)}"
        )
        if options.to_read:
            lines = (f"{a} => {b}\n" for a, b in zip(sources, found, strict=True))
            Path(f"{options.to_read}.{form}").write_text("".join(lines), encoding="utf-8")


def drawn_terms(documents: list[Document], seen: set[str], count: int) -> dict[str, str]:
    """Words in the same sentences, or nearly so: thrice, or twice if they start alike."""
    pairs = [pair for d in documents for pair in zip(d.source, d.target, strict=True)]
    sides = [(set(WORD.findall(a)), set(WORD.findall(b)[1:])) for a, b in pairs]
    sources, targets = (Counter(itertools.chain(*side)) for side in zip(*sides, strict=True))
    joint = Counter(itertools.chain(*(itertools.product(*side) for side in sides)))
    dice = {
        (a, b): 2 * n / (sources[a] + targets[b])
        for (a, b), n in sorted(joint.items())
        if n >= 2 and min(len(a), len(b)) >= 4 and a.islower()
    }
    chosen, taken = {}, set()
    for a, b in sorted(
        dice, key=lambda pair: (-dice[pair], -joint[pair], abs(len(pair[0]) - len(pair[1])))
    ):
        if (
            dice[a, b] >= 0.75
            and joint[a, b] + (a[:3] == b[:3].lower()) >= 3
            and a not in chosen
            and b not in taken
        ):
            chosen[a] = b
            taken.add(b)
    unseen = [
        (a, b)
        for a, b in chosen.items()
        if f"{a}\t{b}" not in seen and a != b.lower() and wordfreq.zipf_frequency(a, "en") < 5.3
    ]
    return dict(unseen[:count])


def terms(translator: Translator, options: argparse.Namespace) -> None:
    """The first sentence of each term, with the terms that its reference has (Dinu et al. 2019)."""
    documents, language = read_test_set(translator, options), translator.config.target_language
    seen = set(options.seen.read_text(encoding="utf-8").splitlines()) if options.seen else set()
    glossary = drawn_terms(documents, seen, options.count)
    rows = [
        (
            source,
            target,
            {
                a: glossary[a]
                for a in WORD.findall(source)
                if glossary.get(a) in WORD.findall(target)
            },
        )
        for document in documents
        for source, target in zip(document.source, document.target, strict=True)
    ]
    first = {term: number for number, row in reversed(list(enumerate(rows))) for term in row[2]}
    rows = [rows[number] for number in sorted(set(first.values()))]
    asked = ["\n".join(f"term={a}\t{b}" for a, b in entries.items()) for *_, entries in rows]
    for name, given in (("with the terms", asked), ("without", "")):
        replies = translator._backend([source for source, *_ in rows], given)  # A glossary a row.
        texts = [reply.translation for reply in replies]
        uses = [
            b.lower() in text.lower()
            for text, row in zip(texts, rows, strict=True)
            for b in row[2].values()
        ]
        score = bleu([texts], [[[target for _, target, _ in rows]]], language)
        warned = sum("term" in reply.problems for reply in replies)
        print(
            f"{name}: {sum(uses) / len(uses):.1%} of {len(uses)} uses of {len(glossary)} terms, "
            f"in {len(rows)} sentences; BLEU {score:.2f}; {warned} warnings"
        )
        if options.to_read and given:
            Path(options.to_read).write_text(
                "".join(
                    f"{row[0]} {row[2]} => {text}\n" for row, text in zip(rows, texts, strict=True)
                ),
                encoding="utf-8",
            )


def cost(translator: Translator, options: argparse.Namespace) -> None:
    """The references' terms, filled up to 10,000 with rare words that the text does not have."""
    documents = read_test_set(translator, options)
    sources = [document.source[: options.count] for document in documents]
    text = " ".join(itertools.chain(*sources))
    entries = [*drawn_terms(documents, set(), 10_000).items()]
    rare = [(x, x.title()) for x in wordfreq.top_n_list("en", 40_000)[10_000:] if x.isalpha()]
    present = set(Glossary(rare).candidates(text, "en"))
    entries += random.Random(0).sample([x for x in rare if x not in present], 10_000 - len(entries))
    print(f"{len(Glossary(entries).candidates(text, 'en'))} of the terms occur.")

    def seconds(glossary: Glossary | None) -> float:
        started = time.perf_counter()
        translator.translate(sources, glossary=glossary)
        return time.perf_counter() - started

    warm_up(translator)
    ours, plain = zip(*((seconds(Glossary(entries)), seconds(None)) for _ in range(3)), strict=True)
    print(f"{sum(map(len, sources))} sentences, {min(plain):.1f} s: {ratio(ours, plain)}")


def poll(translator: Translator, options: argparse.Namespace) -> None:
    """What one form of address costs, with each talk as a job of its own."""
    talks = [document.source for document in read_test_set(translator, options)][: options.count]
    jobs = {
        "The poll alone": lambda talk: translator.settle_formality([talk]),
        "auto": lambda talk: translator.translate([talk], formality="auto"),
        "free": lambda talk: translator.translate([talk], formality="free"),
    }
    seconds = {name: [0.0] * 3 for name in jobs}
    warm_up(translator)
    for turn, talk, name in itertools.product(range(3), talks, jobs):
        started = time.perf_counter()
        jobs[name](talk)
        seconds[name][turn] += time.perf_counter() - started
    free = seconds.pop("free")
    print(f"{sum(map(len, talks))} sentences, {min(free):.1f} s with free")
    for name, times in seconds.items():
        print(f"{name}: {ratio(times, free)}")


def read_test_set(translator: Translator, options: argparse.Namespace) -> list[Document]:
    ends = "en", translator.config.target_language, "docids"
    sets = (CorpusFiles(*(Path(f"{x}.{end}") for end in ends)) for x in options.path.split(","))
    return [document for files in sets for document in read_corpus(files)]


if __name__ == "__main__":
    benchmarks = {
        "formality": formality,
        "changes": changes,
        "terms": terms,
        "time": cost,
        "poll": poll,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("path")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--seen", type=Path, help="the glossary that the model was trained with")
    parser.add_argument("--count", type=int, default=300, help="terms, talks or sentences a talk")
    parser.add_argument("--to_read", help="takes the translations")
    arguments = parser.parse_args()
    model = Translator.load(
        arguments.model, precision=arguments.precision, cache_dir=default_cache_dir()
    )
    benchmarks[arguments.benchmark](model, arguments)
