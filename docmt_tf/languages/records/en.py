"""English. The lists are model-written."""

from docmt_tf.languages.record import (
    Addressing,
    ClauseWords,
    Language,
    Numerals,
    SentenceEnds,
    Units,
    any_of,
    names_of,
    with_early_word,
    with_word,
    word_set,
)
from docmt_tf.languages.records.en_names import NAMES
from docmt_tf.languages.records.en_numbers import NUMBER_WORDS

_ARTICLES = word_set("a an the")
_CLAUSE_OPENERS = word_set("i you he she it we they there what why how where who let")
_INTERJECTIONS = word_set("well oh yes okay ok please hey sorry")
_SENTENCE_OPENERS = (_CLAUSE_OPENERS | _ARTICLES) | word_set(
    "this that these those my your his her our their here when which and but or so then now if "
    "because although though while after before in on at for with is are was were do does did "
    "don doesn didn isn aren can could would should have has everything everyone everybody "
    "nothing nobody something someone somebody anyone anybody all some yes no not oh ok okay "
    "well hey hello hi please thanks thank sorry maybe just come go get look listen wait stop"
)
_NEEDS_MORE = _ARTICLES | word_set(
    "of to from with into at by as than and or but if because my your our their its "
    "called named titled"
)
_LINKS = _NEEDS_MORE | word_set("in on for about that is are was were has have had will would")
_AWAIT_A_VERB = word_set("i he she we they why how where who when")

LANGUAGE = Language(
    length=1.0,
    capital_word="i",
    small_in_headings="with|from",
    after_open_hyphen=word_set("and or"),
    contraction=r"['’]t\b",
    plurals=(
        (r"([^s])$", r"\1s"),
        (r"([sxzo]|[cs]h)$", r"\1es"),
        (r"([^aeiou])y$", r"\1ies"),
        (r"fe?$", "ves"),
        (r"man$", "men"),
        (r"sis$", "ses"),
        (r"[ei]x$", "ices"),
        (r"(criteri|phenomen|medi|bacteri|curricul|spectr)(?:on|um)$", r"\1a"),
        (r"(cact|fung|nucle|radi|stimul)us$", r"\1i"),
        (r"\b(f|t|g)oo(t|th|se)$", r"\1ee\2"),
        (r"\b([ml])ouse$", r"\1ice"),
        (r"child$", "children"),
        (r"\bperson$", "people"),
        (r"^(\S+[^s]) (of|in) ", r"\1s \2 "),
    ),
    clock=r"[0-9 ][ap]\.?m\b|o'clock",
    hour_after_midnight=r"(^|[^\pL\pN:.,])12((?:[:.][0-5][0-9])? ?(?i:a\.?m)\b)",
    has_plain_calendar=True,
    number_words=NUMBER_WORDS,
    numerals=Numerals(
        has_plain_words=True,
        further_words=(("decade", 10), ("dozen", 12), ("mn", 10**6), ("bn", 10**9)),
    ),
    units=Units(
        names_of(
            mile="mph",
            millimeter="millimetre, millimetres",
            centimeter="centimetre, centimetres",
            meter="metre, metres",
            kilometer="kilometre, kilometres, kph",
            square_meter="square metre, square metres",
            square_kilometer="square kilometre, square kilometres",
            pound="lbs",
            kilogram="kilo, kilos",
            milliliter="millilitre, millilitres",
            liter="litre, litres",
            fahrenheit="fahrenheit, degrees f",
            celsius="celsius, degrees c, degrees centigrade",
        ),
        other_words=word_set("in"),
    ),
    abbreviations=any_of(
        "Mr Mrs Ms Dr Jr Sr Prof Gen Gov Sen Rep Rev Lt Col Capt Sgt St Mt Inc Ltd Co Corp Fig vs "
        "cf etc"
    ),
    sentence_ends=SentenceEnds(
        titles="Mr|Mrs|Ms|Dr",  # The library misses some after a comma.
        # It takes these for number, Maine, Illinois and so on.
        no_abbreviation=r"\W*(?:(?i:no|me|may)|ill|art|miss|fed|[MP]a)\.\s*",
        speaker=r"(?!(?:He|She|It|We|They|You) )\p{Lu}\w* ",
        verb_of_speech=r"(?:said|says|asked|asks|replied|answered|exclaimed|cried|shouted|called"
        r"|whispered|muttered|added|thought|wondered|pondered|yelled)\b"
        r"(?![,:]\s*\p{Quotation_Mark})",
    ),
    clause_words=ClauseWords(
        articles=_ARTICLES,
        open_a_clause=_CLAUSE_OPENERS,
        open_a_sentence=_SENTENCE_OPENERS,
        interjections=_INTERJECTIONS,
        need_more=_NEEDS_MORE,
        links=_LINKS,
        await_a_verb=_AWAIT_A_VERB,
        await_an_answer=word_set("what"),
    ),
    addressing=Addressing(
        someone=with_word("(?i:you|yours?|yourself|yourselves)"),
        several=with_word(
            "(?i:you (?:all|both|two|three|guys|kids|boys|girls|people|folks|lot)|y'all|yourselves"
            "|(?:all|both|any|each|none|one|some|many|two|three|most|those|few|either|neither)"
            " of you|each other|ladies|gentlemen)"
            r"|(?:^|\pL+, )(?i:kids|children|guys|boys|girls|everyone|everybody|folks|friends|men)"
            r"[,.!?]"
        ),
        third_person=with_word("(?i:she|her|hers|they|them|their|it|its)"),
        # By its first word: "Shows all files", "If it fails".
        statement=r"\PL*(?i:\pL*[^\PLsu]s|\pL{3,}ing|\pL+[^\PLe]ed|i|it|that|this|he|she|we|they"
        r"|there|the|an?|me|not?|same|if|when|should|got|gotta|gonna)(?:\PL.*)?",
        formulas=r"(?i)\bthank you\b|\byou know,",
    ),
    names=NAMES,
    refers_back=with_early_word("it its they them their"),
)
