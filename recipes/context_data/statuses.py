"""A program's failures and counts, which the packages have too few of.

Without them a model garbles "Unable to open file", and takes the placeholder of "%d files" for
a product's name, which German hyphenates to the noun.
"""

import random
import re
from collections.abc import Iterator

from docmt_tf.languages.words import capitalise
from docmt_tf.text.verbatim import MARK
from recipes.context_data.examples import Example, draw
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, rewrite
from recipes.context_data.tables import Row, read_table

COUNT = f"{MARK}1"
DIGITS = re.compile(r"(?<![\w.,$-])\d+(?= [^\W\d])")


def examples(
    material: Material, labels: list[Pair], count: int, rng: random.Random
) -> list[Example]:
    """`labels` give the objects of the failures."""
    language, table = material.language, read_table("statuses", material.language)

    def rows(kind: str) -> list[Row]:
        return [row for row in table if kind in row.kinds]

    objects = sorted({*objects_of(labels, rows("verb"))})

    def failure() -> Example:
        frame, verb, thing = map(rng.choice, (rows("failure"), rows("verb"), objects))
        source = frame.source.replace("VERB", verb.source).replace("OBJECT", thing.source)
        target = frame.target.replace("VERB", verb.target.split("/")[1])
        target = rewrite(target.replace("OBJECT", thing.target), language.sandhi)
        return Example((Pair(source, target),), "failure")

    def counted() -> Example:
        number, noun = int(rng.random() < 0.7), rng.choice(rows("noun"))
        frame = rng.choice(rows(("one", "many")[number]))
        sides = (
            text.replace("COUNTED", f"{COUNT} {forms.split('/')[number]}")
            for text, forms in zip(frame[1:], noun[1:], strict=True)
        )
        return Example((Pair(*map(capitalise, sides)),), "counted")

    real = [Example((pair,)) for pair in with_hidden_counts([*labels, *material.pairs])]
    real = rng.sample(real, min(len(real), count // 4))
    return real + draw(counted, count // 3) + draw(failure, count // 2 if objects else 0)


def objects_of(labels: list[Pair], verbs: list[Row]) -> Iterator[Pair]:
    """What commands such as "Insert page break" act on: one thing, without a case ending."""
    commands = {verb.source: verb.target.split("/")[0] for verb in verbs}
    for label in labels:
        verb, _, thing = label.source.lower().partition(" ")
        if verb in commands and re.fullmatch(r"(?:[a-z]{3,} )?[a-z]{2,}[a-rt-z]", thing):
            command = commands[verb]
            pattern = rf"([A-ZÄÖÜ]\w+) {command}|{capitalise(command)} ((?:l[ea] |l'|une? )[\w ']+)"
            if found := re.fullmatch(pattern, label.target):
                yield Pair(thing, found[1] or found[2])


def with_hidden_counts(pairs: list[Pair]) -> Iterator[Pair]:
    """Sentences with one number before a plural, in whose place a program would put its own."""
    for pair in pairs:
        source, target = map(DIGITS.findall, pair)
        is_plural = re.search(r"\d [a-z]+s\b", pair.source) and MARK not in pair.source
        if is_plural and len(source) == 1 and source == target and pair.length <= 12:
            yield Pair(*(DIGITS.sub(COUNT, side) for side in pair))
