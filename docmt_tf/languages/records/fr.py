"""French. The lists are model-written."""

from docmt_tf.languages.record import (
    NO_QUESTION,
    SENTENCE_START,
    Forms,
    Language,
    Numerals,
    Orders,
    SentenceEnds,
    Units,
    any_of,
    names_of,
    with_early_word,
    with_word,
)

_TU, _VOUS = "tu|toi|te|ton|ta|tes", "vous|votre|vos"

_VERBS = any_of("""
    accepte achète ajoute allume appelle apporte apprends appuie arrête assieds attends attrape
    choisis clique commence continue crée découvre dis dors écris enregistre envoie essaie essaye
    éteins fais inscris installe joue laisse lis mange mets modifie ouvre parle pense prends
    raconte regarde rejoins remplis réponds réessaie reviens saisis sélectionne sois sors supprime
    tiens trouve utilise va vérifie viens
""")
# A verb that could also be a noun, or a third person, is an order only before its object.
_NOUNS_TOO = any_of("""
    affiche aide cache change cherche conserve consulte copie demande donne écoute excuse ferme
    garde invite lance lève montre partage passe pose reste tourne visite
""")
_OBJECT = any_of("le la les l un une ce cet cette ces mon ma mes moi nous lui ici là ça")
_ORDERS = Orders(
    opening=rf"{SENTENCE_START}(?i:(?:alors,? |puis |maintenant,? |n['’e] ?)?{_VERBS}"
    rf"|{_NOUNS_TOO}[ -]{_OBJECT}|n['’]oublie){NO_QUESTION}",
    within=rf".*\PL(?:{_VERBS}|{_NOUNS_TOO})-(?:moi|nous|les?|la)\b.*",
    lookalikes=r"\bTiens ?[,!]|\pL+-(?:t-)?(?:je|il|elle|on)\b|\bDis donc\b",
)

LANGUAGE = Language(
    quotes=("«\u00a0", "\u00a0»"),
    length=1.16,
    exclamation=" !",
    plurals=((r"(.)$", r"\1s"), (r"u$", "ux"), (r"ai?l$", "aux"), (r"^(\S+) (de|à) ", r"\1s \2 ")),
    clock="heures",
    numerals=Numerals(has_plain_words=True),
    units=Units(
        names_of(
            mile="mph",
            acre="acre, acres",
            kilogram="kilo, kilos",
            fahrenheit="fahrenheit",
            celsius="celsius",
        ),
    ),
    abbreviations=any_of("Mme Mlle MM Dr St cf etc"),
    sentence_ends=SentenceEnds(titles="M|MM|Dr"),
    forms=Forms(
        informal=with_word(rf"(?i:{_TU}|t['’]\pL+|l[ea]s? tien(?:ne)?s?)"),
        formal=with_word(rf"(?i:{_VOUS}|vôtres?|\pL{{2,}}ez|êtes|(?:fai|di)tes-\pL+)"),
        informal_pronouns=(*_TU.split("|"), "t'", *_TU.title().split("|"), "T'"),
        formal_pronouns=(*_VOUS.split("|"), *_VOUS.title().split("|")),
        formal_is_plural=True,
        lookalikes=r"(?i)rendez-vous|\b(?:as|che|ne|re)s?s?e?z\b|\b(?:le|un|ce|du|son|au|bon) ton\b"
        r"|\b(?:est|suis|était) tu\b|^allez ?[,.!]",
        orders=_ORDERS,
    ),
    refers_back=with_early_word("ils? elles? eux lui leurs? son sa ses"),
)
