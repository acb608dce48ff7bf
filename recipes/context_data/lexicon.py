"""English nouns with their translations and genders, listed or mined from the corpora."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from recipes.context_data.languages import Language
from recipes.context_data.sentences import WORD, Pair, Run, by_corpus
from recipes.context_data.tables import Noun, read_table, read_words

MIN_COUNT = 3
MIN_DICE = 0.3
# What follows shows that the word heads its phrase: it is no adjective or half of a compound.
ENGLISH_HEAD = re.compile(
    r"\b(?:[Tt]he|[Aa]n?|[Mm]y|[Yy]our|[Oo]ur|[Tt]his) (?:\w+ )??([a-z]{3,})"
    r"(?=[.,?!]| (?:of|is|was|has|for|that|which|in|on|to|with|will)\b)"
)
PERSON = re.compile(
    r"\b(?:I am|I'm|[Ss]?[Hh]e(?: is|'s| was| became)|to become) (?:an?|my|our) (?:\w+ )?(\w+)\.|"
    r"\b(?:an?|[Tt]he) (\w+) (?:who|said|told|asked)\b"
)


class Lexicon:
    """Finds the nouns that a sentence pair holds on both sides."""

    def __init__(self, nouns: Iterable[Noun]) -> None:
        self.translations: dict[str, list[Noun]] = {}
        for noun in nouns:
            self.translations.setdefault(noun.source, []).append(noun)

    def find(self, pair: Pair) -> list[Noun]:
        target_words = set(re.findall(r"[\w-]+", pair.target))
        return [
            noun
            for word in WORD.findall(pair.source)
            for noun in self.translations.get(word, ())
            if noun.target in target_words
        ]


def build_nouns(runs: list[Run], language: Language, lone_pairs: Sequence[Pair] = ()) -> list[Noun]:
    # Each corpus is mined alone, or the largest would decide what every word means.
    corpora = [*by_corpus(runs), list(lone_pairs)]
    pairs = list(itertools.chain(*corpora))
    genders = mine_genders((pair.target for pair in pairs), language)
    listed = list(listed_nouns(language))
    people = mine_people(pairs)
    mined = [n for corpus in corpora for n in mine_nouns(corpus, genders) if n.source not in people]
    mined = sift(mined, listed, language)
    if not language.has_plural_gender:
        return listed + mined
    # Only the corpus can tell whether a mined noun is countable.
    attested = Lexicon(plurals(mined))
    seen = dict.fromkeys(noun for pair in pairs for noun in attested.find(pair))
    return [*listed, *mined, *plurals(listed), *seen]


def mine_people(pairs: list[Pair]) -> set[str]:
    """English nouns that somebody is, or that speak."""
    return {"".join(found) for pair in pairs for found in PERSON.findall(pair.source)}


def sift(mined: list[Noun], listed: list[Noun], language: Language) -> list[Noun]:
    """Drops people, repeats, and compounds of which the English word translates only the head."""
    unfit = unfit_nouns(language)
    known, kept = Lexicon(listed).translations, []
    for noun in sorted(mined, key=lambda noun: len(noun.target)):
        heads = tuple(other.target.lower() for other in known.setdefault(noun.source, []))
        if noun.source not in unfit and not noun.target.lower().endswith(heads):
            known[noun.source].append(noun)
            kept.append(noun)
    return kept


def unfit_nouns(language: Language) -> set[str]:
    return {*read_words("unfit_nouns"), *(row.source for row in read_table("roles", language))}


def listed_nouns(language: Language) -> Iterator[Noun]:
    for row in read_table("nouns", language):
        for entry in row.target.split(", "):
            target, gender = entry.rsplit(" ", 1)
            yield Noun(row.source, target, gender, row.kinds[0])


def plurals(nouns: Iterable[Noun]) -> Iterator[Noun]:
    """Those that take a plain -s in both languages."""
    for source, target, gender, kind in nouns:
        irregular = re.search("([sxzyfo]|[cs]h|fe|mouse|sheep|goose)$", source)
        if not irregular and not re.search("[ '-]|([sxz]|[aeo]u|al|ail)$", target):
            yield Noun(source + "s", target + "s", gender, kind + "s")


def mine_nouns(pairs: list[Pair], genders: dict[str, str]) -> Iterator[Noun]:
    """Pairs each target noun with the English noun that it occurs with most exclusively."""
    heads = Counter(head for pair in pairs for head in ENGLISH_HEAD.findall(pair.source))
    source_counts, target_counts, joint = Counter(), Counter(), defaultdict(Counter)
    for pair in pairs:
        sources = heads.keys() & WORD.findall(pair.source)
        targets = genders.keys() & WORD.findall(pair.target)
        source_counts.update(sources)
        target_counts.update(targets)
        for target in targets:
            joint[target].update(sources)
    for target, counts in sorted(joint.items()):
        dice = {s: 2 * n / (source_counts[s] + target_counts[target]) for s, n in counts.items()}
        source, rival = [*sorted(dice, key=lambda s: (-dice[s], s)), "", ""][:2]
        # A close rival is the other half of a compound or of a set phrase.
        is_clear = dice.get(source, 0) >= max(MIN_DICE, 1.3 * dice.get(rival, 0))
        is_usual = counts[source] >= max(MIN_COUNT, 0.6 * target_counts[target])
        is_noun = heads[source] >= max(2, 0.15 * source_counts[source])
        if is_usual and is_noun and is_clear and not re.search("[^s]s$", source):
            yield Noun(source, target, genders[target], "mined")


def mine_genders(sentences: Iterable[str], language: Language) -> dict[str, str]:
    """Keeps the singular nouns whose determiners leave one gender."""
    votes, totals = defaultdict(Counter), Counter()
    for sentence in sentences:
        for determiner, word in itertools.pairwise(sentence.split()):
            if allowed := language.determiners.get(determiner.lower()):
                votes[word.rstrip(".,?!")].update(allowed)
                totals[word.rstrip(".,?!")] += 1
    genders = {}
    for word, counts in votes.items():
        (gender, best), (_, second) = [*counts.most_common(2), ("", 0)][:2]
        is_weak = gender == "m" and re.search(language.weak_noun, word.removesuffix("n"))
        is_sure = totals[word] >= 2 and best >= 0.9 * totals[word] and second < 0.9 * best
        if is_sure and gender != "p" and not is_weak and re.fullmatch(language.noun, word):
            genders[word] = gender
    return genders
