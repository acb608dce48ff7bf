"""The open training corpora as runs of clean, consecutive sentence pairs."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.documents import Document
from recipes.context_data.languages import Language, Rewrites

MAX_WORDS = 35
MOST_PER_CORPUS = 20_000
WORD = re.compile(r"\w+")
TYPOGRAPHY = (("[’‘‚]", "'"), (r" (?=[,.](?: |$))", ""), (r"^[.\s–-]*(\([A-Z]{2}\) )?", ""))
# Brackets and ellipses mark stage directions and fragments.
WHOLE_SENTENCE = re.compile(
    r"\"?[A-ZÄÖÜÉÀÇÊÂÔ][A-Za-z0-9äöüÄÖÜßéèêëàâîïôûùçœÉÀÇÊÂÔ ,.;:?!'\"%$€–-]+[.?!]\"?"
)
DAMAGE = re.compile(r" ' |\w' s\b| s |\.\.|\w\" s\b|[a-z][.,?][A-Za-z]{2}|\bi\b")
STOCK_NAME = re.compile(r"\b(Tom|Mary)\b")
TITLE = re.compile(r"\w[\w ,'-]{1,60}\w")
MEASURED_WORKS = {"AlicesAdventuresInWonderland"}  # The models are read and checked on these.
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


def read_documents(
    corpora: Path, corpus: str, split: str, language: Language
) -> Iterator[Document]:
    folder = corpora / f"{corpus}-en-{language.code}"
    suffix = ".gz" if (folder / f"{split}.en.gz").exists() else ""
    paths = [folder / f"{split}.{part}{suffix}" for part in ("en", language.code, "docids")]
    documents = read_corpus(CorpusFiles(*paths))
    return (document for document in documents if document.id not in MEASURED_WORKS)


def read_runs(
    corpora: Path, language: Language, splits: Iterable[tuple[str, str]]
) -> Iterator[Run]:
    for corpus, split in splits:
        for document in read_documents(corpora, corpus, split, language):
            yield from clean_runs(corpus, document, language)


def read_titles(corpora: Path, language: Language) -> list[Pair]:
    """A storybook's first line, where it is no sentence."""
    books = read_documents(corpora, "storybooks", "train", language)
    firsts = (Pair(book.source[0], normalise(book.target[0], language.spelling)) for book in books)
    return [pair for pair in firsts if all(TITLE.fullmatch(side) for side in pair)]


def read_lone_pairs(corpora: Path, language: Language) -> list[Pair]:
    """Tatoeba's unrelated sentences."""
    paths = [corpora / f"tatoeba-en-{language.code}/train.{x}.gz" for x in ("en", language.code)]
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
    return with_same_stop(pair, language) if is_aligned and pair.source != pair.target else None


def with_same_stop(pair: Pair, language: Language) -> Pair:
    """Tatoeba's translators end every order with "!", which its English does not."""
    if {pair.source[-1], pair.target[-1]} != {".", "!"}:
        return pair
    target = pair.target[:-1].rstrip() + pair.source[-1]
    return Pair(pair.source, rewrite(target, language.spelling))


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


def commonest(counts: Counter[str], count: int) -> set[str]:
    """Ties go by the alphabet: `most_common` leaves them to the order of a set."""
    return set(sorted(counts, key=lambda word: (-counts[word], word))[:count])


def short_pairs(runs: Iterable[Run], max_words: int) -> list[Pair]:
    pairs = (pair for run in runs for pair in run.pairs if pair.length <= max_words)
    return list(dict.fromkeys(pairs))


def by_corpus(runs: list[Run]) -> list[list[Pair]]:
    """Each corpus's sentences, but not so many that one drowns the others."""
    corpora = dict.fromkeys(run.corpus for run in runs)
    own_runs = ((run for run in runs if run.corpus == corpus) for corpus in corpora)
    return [short_pairs(own, MAX_WORDS)[:MOST_PER_CORPUS] for own in own_runs]


def neighbours(runs: Iterable[Run], max_words: int) -> list[tuple[Pair, Pair]]:
    """Adjacent pairs, each second sentence once: chats repeat themselves."""
    by_second = {
        second.source: (first, second)
        for run in runs
        for first, second in itertools.pairwise(run.pairs)
        if first.length <= max_words and second.length <= max_words
    }
    return list(by_second.values())
