"""Passages of real documents: news and debates, and fiction and conversation."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

from recipes.context_data.examples import Example
from recipes.context_data.material import Material
from recipes.context_data.sentences import WORD, Pair, Run

SHORTEST, LONGEST = 2, 6
CANDIDATES_PER_CORPUS = 2500


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    return passages(material, material.language.general_quotas, count, rng)


def stories(material: Material, count: int, rng: random.Random) -> list[Example]:
    return passages(material, material.language.story_quotas, count, rng)


def passages(
    material: Material, quotas: dict[str, int], count: int, rng: random.Random
) -> list[Example]:
    """Up to `count` sentences; what one corpus cannot supply falls to the next."""
    chosen, seen, allowance = [], set(), 0.0
    for corpus, quota in quotas.items():
        allowance += count * quota / sum(quotas.values())
        for passage in literal_passages([r for r in material.runs if r.corpus == corpus], rng):
            sources = {pair.source.lower() for pair in passage}
            if len(seen) < allowance and len(sources - seen) == len(passage):
                seen |= sources
                chosen.append(Example(passage, label=corpus))
    return chosen


def literal_passages(runs: list[Run], rng: random.Random) -> list[tuple[Pair, ...]]:
    passages = [passage for run in runs for passage in cut(run) if has_substance(passage)]
    passages = rng.sample(passages, min(len(passages), CANDIDATES_PER_CORPUS))
    glossary = mine_glossary([pair for passage in passages for pair in passage])
    return [passage for passage in passages if all(is_literal(p, glossary) for p in passage)]


def cut(run: Run) -> Iterator[tuple[Pair, ...]]:
    """Cuts a run into the fewest passages of about equal length."""
    size = len(run.pairs)
    parts = -(-size // LONGEST) if size >= SHORTEST else 0
    for part in range(parts):
        yield run.pairs[size * part // parts : size * (part + 1) // parts]


def has_substance(passage: tuple[Pair, ...]) -> bool:
    """Neither a string of greetings nor so long that its windows eat the training budget."""
    return 5 <= sum(pair.length for pair in passage) / len(passage) <= 28


def mine_glossary(pairs: list[Pair]) -> dict[str, set[str]]:
    """The target stems that each English stem keeps company with, by Dice's coefficient."""
    source_counts, target_counts, joint = Counter(), Counter(), defaultdict(Counter)
    for source, target in (map(stems, pair) for pair in pairs):
        source_counts.update(source)
        target_counts.update(target)
        for stem in source:
            joint[stem].update(target)
    return {
        stem: {t for t, n in counts.items() if n >= 0.15 * (source_counts[stem] + target_counts[t])}
        for stem, counts in joint.items()
        if source_counts[stem] >= 5
    }


def is_literal(pair: Pair, glossary: dict[str, set[str]]) -> bool:
    """Catches what the length ratio misses: free translations, and sides shifted by a sentence."""
    source, target = map(stems, pair)
    found = [bool(glossary[stem] & target) for stem in source if glossary.get(stem)]
    return len(found) < 3 or sum(found) > 0.4 * len(found)


def stems(sentence: str) -> set[str]:
    return {word[:6] for word in WORD.findall(sentence.lower())}
