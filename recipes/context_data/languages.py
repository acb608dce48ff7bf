"""What the rules need to know about each target language."""

import dataclasses

Rewrites = tuple[tuple[str, str], ...]  # A pattern and its replacement, applied in order.

VOWEL = "[aeiouhéèêâîôœ]"  # The tables hold no word with an aspirated h.
_SHARED_HOMES = {
    "ntrex": "github.com/MicrosoftTranslator/NTREX",
    "storybooks": "github.com/global-asp",
}
_MEIN = "(?:[mds]ein|ihr|unser)"
_NO_VERB = (
    "(?!(?:an|auf|aus|bei|durch|für|gegen|hinter|in|mit|nach|neben|ohne|über|um|unter|von|vor|zu"
    "|als|wie|und|oder|nur|auch|sogar|selbst|nicht|mir|dir|ihm|uns|sich|mich|dich) )"
)


@dataclasses.dataclass(frozen=True)
class Language:
    """Every `a/b/c` lists a word's forms in the order of `genders`."""

    code: str
    genders: str
    missing_letters: str  # T5 has no piece for these, so the adapter learns to write them.
    # The open corpora of documents, and the sentences to take from each.
    general_quotas: dict[str, int]
    story_quotas: dict[str, int]  # Fiction and conversation.
    homes: dict[str, str]  # Where each of those is published.
    dev_splits: tuple[tuple[str, str], ...]  # Corpus and split; never trained on.
    length_ratio: tuple[float, float]  # Target characters per source character.
    spelling: Rewrites
    sandhi: Rewrites  # Repairs where a filled slot meets the next word.
    paradigms: str  # A frame names one by its masculine form.
    determiners: dict[str, str]  # The genders that each allows; "p" is the plural.
    noun: str
    noun_phrase: str  # Matches once in each, to count a sentence's possible antecedents.
    weak_noun: str  # Masculine nouns that change outside the nominative.
    pronouns: dict[str, str]  # The forms that can stand for each English pronoun, by its role.
    unsure_pronouns: tuple[str, ...]  # These may refer to nothing.
    # A noun with one of `articles` can become the pronoun of that role, between these two.
    articles: dict[str, str]
    before_pronoun: str
    after_pronoun: str
    conjunctions: dict[str, str]  # Those that leave the order of a clause alone.
    agreement: str  # Words that would have to change along with a pronoun.
    has_plural_gender: bool
    several: str  # Finds an informal address to several people.
    informal_order: str  # How an order without a pronoun begins, if it is to one friend.
    imperatives: dict[str, str]  # By form, how a sentence begins that surely is one.
    clock: tuple[str, str]  # A full hour, and one with minutes.
    shortlist_corpora: tuple[str, ...]  # All their pieces join the shortlist.
    particles: str = ""  # Of separable verbs.
    rare_letters: str = ""  # T5 has a piece for these, but often breaks the word off after it.
    # Where a role becomes feminine by an ending and its article, and nothing else changes.
    feminine_ending: str = ""
    feminine_articles: Rewrites = ()


GERMAN = Language(
    code="de",
    genders="mfn",
    missing_letters="ÄÖ",
    general_quotas={"ntrex": 2000, "europarl": 3000},
    story_quotas={"anxiety": 900, "storybooks": 1800, "chat": 1300},
    homes={
        **_SHARED_HOMES,
        "europarl": "github.com/sameenmaruf/selective-attn",
        "anxiety": "github.com/JonasReich/anxiety",
        "chat": "github.com/Unbabel/BConTrasT",
    },
    dev_splits=(("ted", "dev"), ("ted", "train"), ("news", "train"), ("film", "dev")),
    length_ratio=(0.85, 1.6),
    spelling=(
        ("[„“”«»]", '"'),
        (r"(\b[Dd]a|[Mm]u|[Mm]ü|[Mm]i|lä|[Ee]influ|chlu|[Pp]roze|bewu)ß", r"\1ss"),
    ),
    sandhi=(
        (r"\b([Ii])n dem\b", r"\1m"),
        (r"\bzu dem\b", "zum"),
        (r"\b([Vv]o|[Bb]ei)n? dem\b", r"\1m"),
    ),
    paradigms="""er/sie/es ihn/sie/es ihm/ihr/ihm der/die/das den/die/das dem/der/dem
        ein/eine/ein einen/eine/ein einem/einer/einem dieser/diese/dieses diesen/diese/dieses
        diesem/dieser/diesem mein/meine/mein meinen/meine/mein meinem/meiner/meinem
        dein/deine/dein deinen/deine/dein unser/unsere/unser unseren/unsere/unser""",
    determiners={
        **dict.fromkeys(["der", "dieser"], "mfp"),
        **dict.fromkeys(["die", "diese"], "fp"),
        **dict.fromkeys(["den", "diesen"], "mp"),
        **dict.fromkeys(["ein", "mein", "dein", "dem", "einem", "diesem", "im", "zum"], "mn"),
        **dict.fromkeys(["eine", "einer", "zur"], "f"),
        **dict.fromkeys(["das", "ins"], "n"),
        "einen": "m",
    },
    noun=r"[A-ZÄÖÜ][a-zäöüß]{2,}",
    noun_phrase=r"(?<= )(?!Sie\b|Ih[rn])[A-ZÄÖÜ]",
    weak_noun=r"(e|ent|ist|[^r]ant|[dm]at|graf|tekt|pilot|Pilot|nom|soph|[ae]ut|Held|Mensch)$",
    pronouns={"subject": "er/sie/es", "object": "ihn/sie/es"},
    unsure_pronouns=("es",),
    articles={
        "subject": f"der|dieser|{_MEIN}/die|diese|{_MEIN}e/das|dieses|{_MEIN}",
        "object": f"den|diesen|{_MEIN}en/die|diese|{_MEIN}e/das|dieses|{_MEIN}",
    },
    # A pronoun comes first, or straight after the finite verb, the subject or a conjunction.
    before_pronoun=r"(?:^|, |\b(?:ich|du|er|sie|wir|dass|ob|wenn|weil) |(?:^|, )"
    rf"(?:(?:ich|du|er|sie|wir|bitte|wo|was|wann|warum|wer|wie(?: \w+)?) )?{_NO_VERB}\w+ )",
    after_pronoun=r"(?! (?:de[rs]|[mds]?eine[rs]|(?:dies|ihr|unser|all)e[rs]|vo[nm]|und|hier|für)\b"
    r"|, (?:\w+ )?(?:d(?:e[mnr]|ie|as|ass)|welche\w?)\b| (?:ist|war),|-)",
    conjunctions={", but": ", aber", ", and": ", und", " and": " und"},
    agreement=r"\b(sein|ihr|dies)(e[mnrs]?)?\b|\b(ihm|dessen|deren)\b|, (\w+ )?(der|die|das|den)\b",
    has_plural_gender=False,
    several=r"(?i)\b(euch|euer|eure[mnrs]?|\w+t ihr|seid|ihr (alle |beiden? )?\w+t)\b",
    informal_order=r"(Bitte,? )?(?!Bitte|Nicht|Nur|Kein|Ich|Das|Die|Der|Es |Wir)"
    r"\w+(?<!en)(?<![^lr]t)(?<![lr]n)\b",
    imperatives={
        "formal": r"(Bitte,? )?\w+n Sie\b",
        "informal": r"(Bitte,? )?(?!(Bitte|Nur|Ich|Du|D[aei][nrs]?|Es|Wir|Wie|Was|Man)\b)"
        r"\w+[^nt\W]\b",
    },
    clock=("{} Uhr", "{}:{} Uhr"),
    shortlist_corpora=("chat", "ntrex", "europarl"),
    particles="an|auf|aus|ab|ein|mit|nach|vor|zu|um|zurück|weg|fest|statt|teil|bei|zusammen|hin",
    feminine_ending="in",
    feminine_articles=(
        (r"^([Dd])em$", r"\1er_"),
        (r"^([Dd])e[rn]$", r"\1ie_"),
        (r"^([Dd]iese)[rn]$", r"\1_"),
        (r"^([Mm]ein|[Dd]ein|[Uu]nser)(?:en)?$", r"\1e_"),
        (r"^([Mm]ein|[Dd]ein|[Uu]nser|[Dd]ies)em$", r"\1er_"),
    ),
)

FRENCH = Language(
    code="fr",
    genders="mf",
    missing_letters="ÇÀÊÂÔœïë",
    general_quotas={"ntrex": 2000, "europarl": 3000},
    story_quotas={"transread": 300, "maupassant": 700, "storybooks": 1500, "chat": 1500},
    homes={
        **_SHARED_HOMES,
        "europarl": "github.com/mjlaali/Europarl-ConcoDisco",
        "transread": "github.com/fyvo/TransReadAlignments",
        "maupassant": "github.com/myersm0/isosceles",
        "chat": "github.com/rbawden/DiaBLa-dataset",
    },
    dev_splits=(("ted", "dev"), ("europarl", "dev")),
    length_ratio=(0.85, 1.6),
    spelling=((r"« ?| ?»|[“”]", '"'), (r"(?<=\S)([?!;:])(?= |$|\")", r" \1")),
    sandhi=(
        (rf"\b([Ll])[ea] (?={VOWEL})", r"\1'"),
        (rf"\bdu (?={VOWEL})", "de l'"),
        (rf"\bau (?={VOWEL})", "à l'"),
        (rf"\b([Cc])e (?={VOWEL})", r"\1et "),
        (rf"\b([MmTtSs])a (?={VOWEL})", r"\1on "),
        (rf"\b([Qq]u|[Ll]orsqu|[Dd])e (?={VOWEL})", r"\1'"),
        (r"\b([Ss])i (?=ils?\b)", r"\1'"),
    ),
    paradigms="il/elle ils/elles le/la un/une ce/cette mon/ma ton/ta son/sa du/de_la au/à_la",
    determiners={
        **dict.fromkeys(["le", "un", "ce", "cet", "du", "au"], "m"),
        **dict.fromkeys(["la", "une", "cette", "ma", "ta", "sa"], "f"),
        **dict.fromkeys(["les", "des", "ces"], "p"),
    },
    noun=r"[a-gi-zéèêâîô][a-zéèêàâîôûùçœ]{2,}",
    noun_phrase=r"(?i)\b(l'|(les?|la|une?|ces?|cet|cette|du|des|aux?|[mts](on|a|es)|[nv]otre) )",
    weak_noun=r"(?!)",
    pronouns={"subject": "il/elle", "object": "le/la", "plural": "ils/elles"},
    unsure_pronouns=("il", "le"),
    articles={
        "subject": "le|l'|cet?|[mts]on|[nv]otre/la|l'|cette|[mts](?:a|on)|[nv]otre",
        "plural": "[lcmts]es|[nv]os/[lcmts]es|[nv]os",
    },
    before_pronoun=r"(?:^|, |\b(?:que|si|quand|mais|lorsque) )",
    after_pronoun=r"(?! (?:de|que|dont|et|\w+(?:ée|ique|aire|ale|ienne|éenne))\b)"
    r"(?= (?:[nmts]'|(?:y|lui|[nv]ous|\w*[aetd])\b))(?!.*-(?:il|elle)s?\b)",
    conjunctions={", but": ", mais", ", and": ", et", " because": " parce que"},
    agreement=r"\b(est|sont|ét(é|ai\w+)|être|ser(a|ont|ai\w+)|soi(en)?t|f[uû]t|furent|sembl\w+"
    r"|rest\w+|dev[ie]+n\w+|demeur\w+|(ap)?para[iî]\w+|s'av\w+|mêmes?|seule?s?|tou(s|tes)"
    r"|s'ils?|si elles?|eux|lui|celles?|ceux|\w+ées?"
    r"|rend\w+|trouv\w+|jug\w+|consid\w+|se sent\w*)\b",
    has_plural_gender=True,
    several=r"(?i)(?<!rendez-)\b(vous|votre|vos)\b",
    informal_order=r"(Ne |N')?(?!Ne\b|N'|Je|J'|Il|L[ea']|C[e']|On|Nous|Pas|Un)"
    r"\w+(?<!er)(?<!ir)(?<!re)(?<!ez)(?<!ons)\b",
    imperatives={
        "formal": r"(Ne |N')?((me|vous|le|la|les|lui|y|en) |[ml]')?\w+(ez|ites)\b",
        "informal": r"(?!(Tu|Je|Il|On|Vous|Nous|Si|Que)\b|[JCSL]')(?!.*\w(ez|ites)\b)",
    },
    clock=("{} h", "{} h {}"),
    shortlist_corpora=("chat", "ntrex"),
    rare_letters="û",
)

LANGUAGES = {language.code: language for language in (GERMAN, FRENCH)}
