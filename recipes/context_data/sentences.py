"""The open training corpora as runs of clean, consecutive sentence pairs."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from docmt_tf.documents.corpus import CorpusFiles, read_corpus
from docmt_tf.documents.document import Document
from recipes.context_data.languages import Language, Rewrites

MAX_WORDS = 35
WORD = re.compile(r"\w+")
TYPOGRAPHY = (("[’‘‚]", "'"), (r" (?=[,.](?: |$))", ""), (r"^[.\s–-]*(\([A-Z]{2}\) )?", ""))
# Brackets, ellipses and rare letters mark stage directions, fragments and names from scripture.
WHOLE_SENTENCE = re.compile(
    r"\"?[A-ZÄÖÜÉÀÇÊÂÔ][A-Za-z0-9äöüÄÖÜßéèêëàâîïôûùçœÉÀÇÊÂÔ ,.;:?!'\"%$€–-]+[.?!]\"?"
)
DAMAGE = re.compile(r" ' |\w' s\b| s |\.\.|\w\" s\b|[a-z][.,?][A-Za-z]{2}|\bi\b")
STOCK_NAME = re.compile(r"\b(Tom|Mary)\b")
INNER_STOP = re.compile(r"[a-zäöüé]{3} ?[.?!]\"? ")


class Pair(NamedTuple):
    source: str
    target: str

    @property
    def length(self) -> int:
        return self.source.count(" ") + 1


class Run(NamedTuple):
    corpus: str
    document: str
    pairs: tuple[Pair, ...]


def read_runs(corpora: Path, language: Language) -> Iterator[Run]:
    for corpus in language.general_quotas:
        folder = corpora / f"{corpus}-en-{language.code}"
        suffix = ".gz" if (folder / "train.en.gz").exists() else ""
        paths = [folder / f"train.{part}{suffix}" for part in ("en", language.code, "docids")]
        for document in read_corpus(CorpusFiles(*paths)):
            yield from clean_runs(corpus, document, language)


def read_lone_pairs(corpora: Path, language: Language) -> list[Pair]:
    """Tatoeba's unrelated sentences, if they are there."""
    paths = [corpora / f"tatoeba-en-{language.code}/train.{x}.gz" for x in ("en", language.code)]
    if not paths[0].exists():
        return []
    documents = read_corpus(CorpusFiles(*paths, sentences_only=True))
    runs = (run for document in documents for run in clean_runs("tatoeba", document, language))
    return short_pairs(runs, MAX_WORDS)


def clean_runs(corpus: str, document: Document, language: Language) -> Iterator[Run]:
    """Cuts a document at every faulty pair, so that neighbours in a run are true neighbours."""
    sides = zip(document.source, document.target, strict=True)
    cleaned = (clean(source, target, language) for source, target in sides)
    for is_clean, pairs in itertools.groupby(cleaned, key=bool):
        if is_clean:
            yield Run(corpus, document.id, tuple(filter(None, pairs)))


def clean(source: str, target: str, language: Language) -> Pair | None:
    shortest, longest = language.length_ratio
    slack = 5  # Characters; the ratio of two short sentences says little.
    fits = shortest * len(source) - slack <= len(target) <= longest * len(source) + slack
    if not fits or source.count(" ") >= MAX_WORDS:
        return None
    pair = Pair(normalise(source, (("[“”]", '"'),)), normalise(target, language.spelling))
    is_whole = all(WHOLE_SENTENCE.fullmatch(side) and not DAMAGE.search(side) for side in pair)
    is_aligned = is_whole and outline(pair.source) == outline(pair.target)
    return pair if is_aligned and pair.source != pair.target else None


def normalise(text: str, spelling: Rewrites) -> str:
    text = rewrite(" ".join(text.split()), spelling + TYPOGRAPHY)
    # A quotation that spans sentences leaves a lone mark in the first and the last.
    return text.replace('"', "").strip() if text.count('"') == 1 else text


def outline(text: str) -> tuple[object, ...]:
    """What a literal translation keeps: digits, quotations, sentence count, being a question."""
    digits = sorted(re.findall("[1-9]", text))
    return digits, text.count('"'), len(INNER_STOP.findall(text)), "?" in text


def rewrite(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text)
    return text


def short_pairs(runs: Iterable[Run], max_words: int) -> list[Pair]:
    pairs = (pair for run in runs for pair in run.pairs if pair.length <= max_words)
    return list(dict.fromkeys(pairs))


def neighbours(runs: Iterable[Run], max_words: int) -> list[tuple[Pair, Pair]]:
    """Adjacent pairs, each second sentence once: chat and scripture repeat themselves."""
    by_second = {
        second.source: (first, second)
        for run in runs
        for first, second in itertools.pairwise(run.pairs)
        if first.length <= max_words and second.length <= max_words
    }
    return list(by_second.values())
