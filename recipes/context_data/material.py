"""Everything that examples are derived from, divided into a training and a held-out part."""

import dataclasses
import functools
import itertools
import random
import zlib
from collections.abc import Sequence

from recipes.context_data.languages import Language
from recipes.context_data.lexicon import Lexicon, build_nouns
from recipes.context_data.sentences import STOCK_NAME, Pair, Run, by_corpus
from recipes.context_data.tables import Noun, Row, read_table

HELD_OUT_EVERY = 10
FRAME_TABLES = ("introductions", "mentions", "same_sentence", "repeats", "cues", "role_sentences")


@dataclasses.dataclass(frozen=True)
class Material:
    language: Language
    lexicon: Lexicon  # All nouns, to recognise them in real text.
    runs: list[Run]
    nouns: list[Noun]  # This part's nouns, to derive examples from.
    roles: list[Row]
    frames: dict[str, list[Row]]
    lone_pairs: tuple[Pair, ...] = ()
    named_pairs: tuple[Pair, ...] = ()  # Lone pairs about Tom alone.
    titles: tuple[Pair, ...] = ()

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        """The sentences to choose from, in a document or not."""
        corpora = by_corpus(self.runs)
        return list(dict.fromkeys(itertools.chain(*corpora, self.lone_pairs)))

    @property
    def listed_nouns(self) -> list[Noun]:
        return [noun for noun in self.nouns if not noun.kind.startswith("mined")]

    def frame(self, table: str, noun: Noun, rng: random.Random) -> Row | None:
        """Draws a frame that suits the noun's kind."""
        kinds = {noun.kind, "plural" if noun.is_plural else "singular"}
        suitable = [frame for frame in self.frames[table] if kinds.intersection(frame.kinds)]
        return rng.choice(suitable) if suitable else None


def divide(
    runs: list[Run],
    language: Language,
    lone_pairs: Sequence[Pair] = (),
    titles: Sequence[Pair] = (),
    dev_runs: Sequence[Run] = (),
) -> tuple[Material, Material]:
    """Returns the training part and the held-out part."""
    training_runs = [run for run in runs if not is_held_out(run.corpus + run.document)]
    nouns = build_nouns(training_runs, language, lone_pairs)

    def part(held_out: bool) -> Material:
        def rows(table: str) -> list[Row]:
            # By position, which spreads the few held-out frames over all headings.
            numbered = enumerate(read_table(table, language), start=1)
            return [row for number, row in numbered if (number % HELD_OUT_EVERY == 0) == held_out]

        return Material(
            language,
            Lexicon(nouns),
            runs=[run for run in runs if is_held_out(run.corpus + run.document) == held_out],
            nouns=[noun for noun in nouns if is_held_out(noun.source.rstrip("s")) == held_out],
            roles=rows("roles"),
            frames={table: rows(table) for table in (*FRAME_TABLES, "senses")},
        )

    # A quarter of Tatoeba mentions Tom, and serves only to teach names.
    training = dataclasses.replace(
        part(held_out=False),
        lone_pairs=tuple(pair for pair in lone_pairs if not STOCK_NAME.search(pair.source)),
        named_pairs=tuple(x for x in lone_pairs if [*map(STOCK_NAME.findall, x)] == [["Tom"]] * 2),
        titles=tuple(titles),
    )
    held_out = part(held_out=True)
    return training, dataclasses.replace(held_out, runs=[*held_out.runs, *dev_runs])


def is_held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % HELD_OUT_EVERY == 0
