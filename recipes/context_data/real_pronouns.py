"""Finds, in real sentences, the one target pronoun that translates "it" or "they"."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recipes.context_data.examples import Example
from recipes.context_data.languages import Language
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, neighbours, rewrite
from recipes.context_data.tables import Noun

MODAL = "will|would|can|cannot|could|must|should|may|had|did"
VERB = f"({MODAL}|is|was|has|does|also|[a-z]{{3,}}(s|ed))"
PLURAL_VERB = f"({MODAL}|are|were|have|do|look|seem|need|[a-z]{{3,}}ed)"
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
TAKEN_PRONOUN = re.compile(r"\b(it|its|itself|they|them|their)\b", re.I)
DEFINITE = "the|this|that|these|those|my|your|his|her|our"
IRREGULAR_PAST = "won|went|came|fell|got|took|made|broke|began|became|left|ran|sank|cost|gave|grew"
CLAUSE_START = re.compile(r"(^|, |\b(that|if|when|because|but|think|thought|hope|sure) )$")
INVERSION = re.compile(
    r"^((Where|How( \w+)?|Why|When|What \w+) ?)?(?i:'s|is|was|are|were|does|did|will|has) $"
)
PHRASE_GOES_ON = re.compile(r"'| (of|that|which|I|you|he|she|we|to|for|and)\b")
PARTICLE = re.compile(r"(?i)(?:(?<=turn )|(?<=put )|\b(?!on ))(up|off|out|down|away|back|on) $")
PREDICATE = re.compile(r"(?i)(\b(is|was|be|been|are|me|him|us|all|both)|'s) $")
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
        return Pair(source, elided(target[: self.start], form, language) + target[self.end :])

    def surely_refers(self, language: Language) -> bool:
        return self.pair.target[self.start : self.end].lower() not in language.unsure_pronouns

    def can_regender(self, language: Language) -> bool:
        return not re.search(language.agreement, self.pair.target, re.I)

    def wrong(self, gender: str, language: Language) -> tuple[str, ...]:
        others = language.genders.replace(gender, "") if self.can_regender(language) else ""
        return tuple(self.regendered(other, language).target for other in others)


def elided(before: str, word: str, language: Language) -> str:
    """Sandhi at this one joint: elsewhere it would spoil what a translator wrote."""
    start, space, last = before.rstrip().rpartition(" ")
    return start + space + rewrite(last + before[len(before.rstrip()) :] + word, language.sandhi)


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
    """Turns "The report is short" into "It is short", and "Read the report" into "Read it"."""
    if TAKEN_PRONOUN.search(pair.source) or any(map(is_repeated, pair, noun)):
        return None
    english = english_pronominalised(pair.source, noun)
    if not english or english[1] not in language.articles:
        return None
    source, role = english
    articles = language.articles[role].split("/")[language.genders.index(noun.gender)]
    phrase = rf"((?:{articles}) ?(?-i:{noun.target}))\b"
    found = re.search(language.before_pronoun + phrase + language.after_pronoun, pair.target, re.I)
    # "He fits the description" may be translated with its object first.
    if not found or (found.start(1) == 0 and not source.startswith(("It", "They"))):
        return None
    mention = Mention(Pair(source, pair.target), *found.span(1), role, noun.gender)
    whole = mention.regendered(noun.gender, language)
    end = len(whole.target) - len(pair.target[mention.end :])
    form = language.pronouns[role].split("/")[language.genders.index(noun.gender)]
    return Mention(whole, end - len(form), end, role, noun.gender)


def is_repeated(sentence: str, word: str) -> bool:
    return sentence.count(word) > 1


def english_pronominalised(sentence: str, noun: Noun) -> tuple[str, str] | None:
    """The sentence with a pronoun in place of the definite noun, and the pronoun's role."""
    found = re.search(rf"\b(?i:{DEFINITE}) {noun.source}\b(?!-)", sentence)
    if not found:
        return None
    before, after = sentence[: found.start()], sentence[found.end() :]
    if re.match(r" (is|was) (that|to|for|I|you|we)\b", after):
        return None
    verb = PLURAL_VERB if noun.is_plural else f"{VERB}|{IRREGULAR_PAST}"
    if (CLAUSE_START.search(before) and re.match(rf" (?:{verb})(?:n't)?\b", after)) or (
        INVERSION.search(before) and not PHRASE_GOES_ON.match(after)
    ):
        pronoun, role = ("they", "plural") if noun.is_plural else ("it", "subject")
        before = re.sub("'s $", " is ", before)
        return before + (pronoun if before else pronoun.capitalize()) + after, role
    if noun.is_plural or not before or not OBJECT.match(" it" + after):
        return None
    if particle := PARTICLE.search(before):  # "Turn off the light"
        return f"{before[: particle.start(1)]}it {particle[1]}{after}", "object"
    return None if PREDICATE.search(before) else (f"{before}it{after}", "object")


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


def movable_mentions(pairs: Iterable[Pair], language: Language) -> dict[bool, list[Mention]]:
    """Sentences whose pronoun refers and can change alone, keyed by whether it is plural."""
    found = {False: [], True: []}
    for mention in filter(None, (find_mention(pair, language) for pair in pairs)):
        if mention.surely_refers(language) and mention.can_regender(language):
            found[mention.role == "plural"].append(mention)
    return found
