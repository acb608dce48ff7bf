"""A made-up language pair, whose right alignment is known."""

import random
import string

from docmt_tf.alignment.aligner import align
from docmt_tf.alignment.beads import Text
from docmt_tf.alignment.pairs import sure_runs

_WORDS = 400
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшыэюя"


def _vocabulary(letters, seed):
    chance = random.Random(seed)
    return ["".join(chance.choices(letters, k=4 + index % 5)) for index in range(_WORDS)]


_SOURCE, _TARGET = _vocabulary(string.ascii_lowercase, 1), _vocabulary(_CYRILLIC, 2)
_ZIPF = [1 / (rank + 3) for rank in range(_WORDS)]


def parallel(count, seed, lengths=(3, 24)):
    """Sentences and their translations, which share no letter."""
    chance = random.Random(seed)
    pairs = []
    for _ in range(count):
        words = chance.choices(range(_WORDS), _ZIPF, k=chance.randint(*lengths))
        source = " ".join(_SOURCE[word] for word in words)
        target = " ".join(_TARGET[word] for word in chance.sample(words, len(words)))
        pairs.append((f"{source.capitalize()}.", f"{target.capitalize()}."))
    return pairs


def sides(pairs):
    return [list(side) for side in zip(*pairs, strict=True)]


def thinned(items, seed, share=0.05):
    chance = random.Random(seed)
    return [item for item in items if chance.random() >= share]


def speech_times(count, seed):
    chance, now, times = random.Random(seed), 0, []
    for _ in range(count):
        end = now + chance.randint(800, 5000)
        times.append((now, end))
        now = end + chance.randint(50, 3000)
    return times


def kept_beads(source: Text, target: Text, translation=()):
    runs = sure_runs(align(source, target, translation), source, target)
    return [bead for run in runs for bead in run]
