"""Informal imperatives, which address someone without a pronoun. The lists are model-written.

A verb that could also be a noun, or a third person, counts only before its object.
"""

from typing import NamedTuple


class Orders(NamedTuple):
    """Patterns for a whole translation, but for the last."""

    opening: str  # A sentence begins with an order, unless its source is a statement.
    within: str  # An order that can be nothing else.
    lookalikes: str


def _either(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_OPENING = r"(?:.*[.!:] )?\PL*"
_NO_QUESTION = r"(?:[^\pL?][^?]*)?"
# The first word of an English sentence that gives no order: "Shows all files", "If it fails".
ENGLISH_STATEMENT = (
    r"\PL*(?i:\pL*[^\PLsu]s|\pL{3,}ing|\pL+[^\PLe]ed|i|it|that|this|he|she|we|they|there|the|an?"
    r"|me|not?|same|if|when|should|got|gotta|gonna)(?:\PL.*)?"
)

_GERMAN_STEMS = _either("""
    abonnier akzeptier aktivier aktualisier änder beeil beend befolg behalt benutz beschreib
    bestätig bestell besorg bewert bezahl bleib bring deaktivier denk dreh drück entdeck entfern
    entschuldig erfahr erinner erklär erstell erzähl fahr fang find flieg füg führ füll geh gönn
    guck häng hol hör informier installier komm konfigurier kontaktier kopier leg lern lösch mach
    meld nehm nenn nutz öffn pack probier prüf registrier schick schlaf schließ schreib send setz
    sing speicher spring steh steig tipp trag trink überleg überprüf verbind verlass verschieb
    versteck verwend verzeih wähl wart weck zeig zieh
""")
_GERMAN_IRREGULAR = _either("""
    gib hilf iss lass lies nimm sag schalt schau sieh stell triff vergib vergiss wirf
""")
_GERMAN_NOUNS_TOO = _either("""
    antwort arbeit bau beginn besuch druck folg frag glaub hab halt kauf klick lad lauf les plan
    red ruf sag schalt schau spiel start stell stopp such teil test vergleich versuch wechsel zahl
""")
_GERMAN_OBJECT = _either(
    "den die dem ein eine einen diese diesen alle meine meinen unsere unseren mir mich uns ihn ihm"
    " nicht mal doch bitte mehr keine keinen"
)
_GERMAN_OPENERS = (
    rf"(?i:(?:bitte,? )?(?:{_GERMAN_STEMS}e?|{_GERMAN_IRREGULAR}|sprich|pass auf))",
    rf"(?i:{_GERMAN_NOUNS_TOO}e? (?:{_GERMAN_OBJECT}|das|es))",
    rf"(?i:(?:{_GERMAN_STEMS}|lass|schau|sag)e?t {_GERMAN_OBJECT})",  # To several people.
    r"(?:Bitte sei|Sei|Seid) \p{Ll}{3,}",
)
GERMAN = Orders(
    opening=rf"{_OPENING}(?:{'|'.join(_GERMAN_OPENERS)}){_NO_QUESTION}",
    within=rf".*(?:,|\b[Bb]itte|\b[Dd]ann|\b[Aa]lso) (?:{_GERMAN_STEMS}|{_GERMAN_IRREGULAR})"
    r"(?:[ ,.!].*)?",
    lookalikes=r"\pL+'? ich\b|\pL+-|, schick\b"
    r"|\b(?:Speicher|Tipp|Fang|Schlaf|Schau|Stell)(?:$|[:.]| (?:\d|\p{Lu}|von\b|voll\b|ist\b))",
)

_FRENCH_VERBS = _either("""
    accepte achète ajoute allume appelle apporte apprends appuie arrête assieds attends attrape
    choisis clique commence continue crée découvre dis dors écris enregistre envoie essaie essaye
    éteins fais inscris installe joue laisse lis mange mets modifie ouvre parle pense prends
    raconte regarde rejoins remplis réponds réessaie reviens saisis sélectionne sois sors supprime
    tiens trouve utilise va vérifie viens
""")
_FRENCH_NOUNS_TOO = _either("""
    affiche aide cache change cherche conserve consulte copie demande donne écoute excuse ferme
    garde invite lance lève montre partage passe pose reste tourne visite
""")
_FRENCH_OBJECT = _either("le la les l un une ce cet cette ces mon ma mes moi nous lui ici là ça")
FRENCH = Orders(
    opening=rf"{_OPENING}(?i:(?:alors,? |puis |maintenant,? |n['’e] ?)?{_FRENCH_VERBS}"
    rf"|{_FRENCH_NOUNS_TOO}[ -]{_FRENCH_OBJECT}|n['’]oublie){_NO_QUESTION}",
    within=rf".*\PL(?:{_FRENCH_VERBS}|{_FRENCH_NOUNS_TOO})-(?:moi|nous|les?|la)\b.*",
    lookalikes=r"\bTiens ?[,!]|\pL+-(?:t-)?(?:je|il|elle|on)\b|\bDis donc\b",
)
