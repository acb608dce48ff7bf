"""Finds, in real sentences, the one target pronoun that translates "it" or "they"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recipes.context_data.examples import Example
from recipes.context_data.languages import Language
from recipes.context_data.lexicon import unfit_nouns
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, neighbours
from recipes.context_data.tables import Noun

MODAL = "will|would|can|cannot|could|must|should|may|had|did"
VERB = f"({MODAL}|is|was|has|does|also|[a-z]{{3,}}(s|ed))"
PLURAL_VERB = f"({MODAL}|are|were|have)"
MAX_LEAD = 25  # Characters before a pronoun; more may hide an antecedent in its own sentence.
ENGLISH_PRONOUN = re.compile(r"\b(it|they|them|he|she|him|her|his|its|their|itself)\b", re.I)
SUBJECT = re.compile(rf"^It\b|\bit('s|'ll| {VERB})\b|\b(is|was|does|will|can|would) it\b", re.I)
OBJECT = re.compile(r"(?<!\bis) it([.,?!]| (to|in|for|with|on|up|out|as|at|now|again)\b)")
EMPTY_IT = re.compile(
    r"\bit('s| is| was| would| will| seems| appears| may| must| should| has)\b"
    r".*\b(that|to|whether|if|who|which|time|how|when|why|question|matter|about)\b"
    r"|\b(is|was|would) it\b.*\b(that|to)\b|\bit (\w+ ){1,2}(that|to)\b|\bit (looks like|comes)"
    r"|\b(there|because)\b",
    re.I,
)
IMPERSONAL = re.compile(
    r"\b(faut|faudra\w*|agi\w+|y a\w*|convient|existe|va sans dire"
    r"|gibt|gäbe|geht|handelt|(es|sie) (sind|waren))\b",
    re.I,
)


class Mention(NamedTuple):
    """A sentence pair, and where in its target the pronoun stands."""

    pair: Pair
    start: int
    end: int
    role: str
    gender: str

    def regendered(self, gender: str, language: Language) -> Pair:
        source, target = self.pair
        form = language.pronouns[self.role].split("/")[language.genders.index(gender)]
        form = form if self.start else form.capitalize()
        return Pair(source, target[: self.start] + form + target[self.end :])

    def surely_refers(self, language: Language) -> bool:
        return self.pair.target[self.start : self.end].lower() not in language.unsure_pronouns

    def can_regender(self, language: Language) -> bool:
        return not re.search(language.agreement, self.pair.target, re.I)

    def wrong(self, gender: str, language: Language) -> tuple[str, ...]:
        others = language.genders.replace(gender, "") if self.can_regender(language) else ""
        return tuple(self.regendered(other, language).target for other in others)


def find_mention(pair: Pair, language: Language) -> Mention | None:
    role = english_role(pair.source)
    if role not in language.pronouns:
        return None
    forms = language.pronouns[role].split("/")
    matches = list(re.finditer(rf"\b({'|'.join(forms)})\b", pair.target, re.I))
    if len(matches) != 1:
        return None
    (match,) = matches
    form, before = match[0].lower(), pair.target[: match.start()]
    is_polite = match[0] == "Sie" and (before or not pair.source.startswith("It"))
    # An article that looks like the pronoun stands before its noun, not before a known verb.
    is_article = form in language.determiners and not re.match(
        r" \w{2,}(er|ir|ons|ez)\b", pair.target[match.end() :]
    )
    is_empty = form in language.unsure_pronouns and EMPTY_IT.search(pair.source)
    is_impersonal = IMPERSONAL.search(pair.target)
    has_own_antecedent = len(before) > MAX_LEAD or re.search(language.noun_phrase, before)
    if is_polite or is_article or is_empty or is_impersonal or has_own_antecedent:
        return None
    return Mention(pair, *match.span(), role, language.genders[forms.index(form)])


def english_role(sentence: str) -> str | None:
    """The role of the sentence's only third-person pronoun."""
    pronouns = [pronoun.lower() for pronoun in ENGLISH_PRONOUN.findall(sentence)]
    if pronouns == ["they"]:
        return "plural"
    if pronouns != ["it"]:
        return None
    if SUBJECT.search(sentence):
        return "subject"
    return "object" if OBJECT.search(sentence) else None


def pronominalise(pair: Pair, noun: Noun, language: Language) -> Mention | None:
    """Turns "The report is short" into "It is short", and likewise its translation."""
    verb = PLURAL_VERB if noun.is_plural else VERB
    source = re.match(rf"(?:The|This|That|These) (\w+)(?= {verb}\b)", pair.source)
    target = re.match(
        rf"(?:{language.subject_article})(\w+)(?= {language.finite_verb})", pair.target
    )
    if not source or not target or (source[1], target[1]) != (noun.source, noun.target):
        return None
    has_plural_article = language.determiners.get(pair.target.split()[0].lower()) == "p"
    if has_plural_article != noun.is_plural or ENGLISH_PRONOUN.search(pair.source):
        return None
    english, role = ("They", "plural") if noun.is_plural else ("It", "subject")
    rest = Pair(english + pair.source[source.end() :], pair.target[target.end() :])
    whole = Mention(rest, 0, 0, role, noun.gender).regendered(noun.gender, language)
    return Mention(whole, 0, whole.target.index(" "), role, noun.gender)


def real_examples(material: Material, max_words: int) -> Iterator[Example]:
    """Adjacent pairs whose second sentence refers to, or repeats, a noun of the first."""
    language = material.language
    for previous, current in neighbours(material.runs, max_words):
        nouns = material.lexicon.find(previous)
        mention, origin = find_mention(current, language), "real"
        if not mention or not has_antecedent(mention, previous, nouns, language):
            repeated = (noun for noun in nouns if noun.source in current.source)
            mentions = (pronominalise(current, noun, language) for noun in repeated)
            mention, origin = next(filter(None, mentions), None), "pronominalised"
        if mention:
            wrong = mention.wrong(mention.gender, language)
            yield Example((previous, mention.pair), origin, mention.gender, wrong)


def has_antecedent(mention: Mention, before: Pair, nouns: list[Noun], language: Language) -> bool:
    """A pronoun that surely refers needs only a fitting article; others need a known noun."""
    is_plural = mention.role == "plural"
    if any(noun.gender == mention.gender and noun.is_plural == is_plural for noun in nouns):
        return True
    allowed = "".join(language.determiners.get(word, "") for word in before.target.lower().split())
    return mention.surely_refers(language) and not is_plural and mention.gender in allowed


def guess_subject(pair: Pair, language: Language) -> Noun | None:
    """The second word of each side. Its gender is a guess, which suits a pronoun due to change."""
    source, target = (re.match(r"\w+[ '](\w+) ", side) for side in pair)
    if not source or not target:
        return None
    is_plural = source[1].endswith("s")
    if is_plural and not (language.has_plural_gender and target[1].endswith("s")):
        return None
    return Noun(source[1], target[1], "m", "mineds" if is_plural else "mined")


def movable_mentions(pairs: list[Pair], material: Material) -> dict[bool, list[Mention]]:
    """Sentences whose pronoun refers and can change alone, keyed by whether it is plural."""
    language, found = material.language, {False: [], True: []}
    unfit = unfit_nouns(language)
    for pair in (pair for pair in pairs if pair.length > 3):
        subject = guess_subject(pair, language)
        is_thing = subject and subject.source.lower().rstrip("s") not in unfit
        mentions = [pronominalise(pair, subject, language)] if is_thing else []
        if (mention := find_mention(pair, language)) and mention.surely_refers(language):
            mentions.append(mention)
        for mention in filter(None, mentions):
            if mention.can_regender(language) and not re.search(r"\d", pair.source):
                found[mention.role == "plural"].append(mention)
    return found
