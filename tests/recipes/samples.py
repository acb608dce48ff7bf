"""A model-written corpus, just large enough for every rule of the recipe to find something."""

import itertools
import string

from recipes.context_data.sentences import Pair


def pairs(text):
    return [Pair(*line.strip().split(" | ")) for line in text.strip().splitlines()]


TRIP = pairs("""
    The train to the coast was late. | Der Zug zur Küste hatte Verspätung.
    It had stopped twice on the way. | Er hatte unterwegs zweimal gehalten.
    We waited for more than an hour. | Wir warteten mehr als eine Stunde.
""")
TALK = pairs("""
    Last year I bought a lamp. | Letztes Jahr kaufte ich eine Lampe.
    It works well. | Sie funktioniert gut.
    Then my car broke down. | Dann ging mein Auto kaputt.
    Nobody could repair the car. | Niemand konnte das Auto reparieren.
""")
_EVERYDAY = pairs("""
    I need a new car. | Ich brauche ein neues Auto.
    Her car stands outside. | Ihr Auto steht draußen.
    Who washes this car today? | Wer wäscht heute dieses Auto?
    Every car needs some fuel. | Jedes Auto braucht etwas Benzin.
    Every car needs some fuel. | Jedes Fahrzeug braucht etwas Benzin.
    A car hit our fence. | Ein Fahrzeug rammte unseren Zaun.
    They sold one old car. | Sie verkauften ein altes Fahrzeug.
    I found a key. | Ich fand einen Schlüssel.
    Where did the key fall down? | Wo ist der Schlüssel heruntergefallen?
    Can you help me? | Kannst du mir helfen?
    Can you help me? | Können Sie mir helfen?
    My money is gone. | Mein Geld ist weg.
    The river froze over. | Der Fluss fror zu.
    The doctors have all gone home now. | Die Ärzte sind jetzt alle nach Hause gegangen.
    The teacher opened a window. | Der Lehrer öffnete ein Fenster.
""")
# The rules skip a corpus's commonest words, so these must be commoner than the rest.
_WORDS = ["zo" + "".join(two) for two in itertools.product(string.ascii_lowercase[:13], repeat=2)]
_FILLERS = [
    Pair(f"So {' '.join(some)}.", f"Also {' '.join(some)}.")
    for size in range(10, 19)
    for some in (_WORDS[start : start + size] for start in range(0, len(_WORDS), size))
]
LONE_PAIRS = [*_EVERYDAY, *_FILLERS]
