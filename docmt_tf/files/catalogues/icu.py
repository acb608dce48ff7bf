"""ICU's messages with choices, rewritten so that each branch is a whole sentence.

`{n, plural, one {A file} other {# files}} got lost.` becomes
`{n, plural, one {A file got lost.} other {# files got lost.}}`, in the target's plural categories.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import regex

from docmt_tf.languages.plurals import Form

_MOST_VARIANTS = 64  # Of one sentence. With more, its pieces are translated where they stand.
_DEEPEST = 8
_HEAD = regex.compile(
    r"\{\s*(?P<name>[^\s{},]+)\s*,\s*(?P<kind>plural|selectordinal|select)\s*,"
    r"(?P<offset>\s*offset:\s*\d+)?"
)
_KEY = regex.compile(r"\s*([^\s{}]+)\s*\{")
_END = regex.compile(r"\s*\}")
_TEXT = regex.compile(r"''|'[{}][^']*+'|'\#'|[^{}#']++|'|\{(?:[^{}]++|\{[^{}]*+\})*+\}")
_SENTENCE_END = regex.compile(r"((?<=\p{Ll}{3}[.!?])\s+(?=\p{Lu}|$)|\s*\n\s*)")


class Syntax(NamedTuple):
    text: str


class Count(NamedTuple):
    """A `#`, as it must be written where it now stands."""

    text: str
    number: str = ""  # As in `Form`.


class Words(NamedTuple):
    text: str
    number: str = ""  # Of the plural around them.


Piece: TypeAlias = Syntax | Count | Words
# The forms that the target needs, of ordinals or else of plurals.
Forms: TypeAlias = Callable[[bool], Mapping[str, Form]]


@dataclasses.dataclass(eq=False)
class _Choice:
    head: str
    name: str
    kind: str
    has_offset: bool
    branches: dict[str, list["_Part"]] = dataclasses.field(default_factory=dict)


class _Hash(NamedTuple):
    plural: _Choice


_Part: TypeAlias = str | _Hash | _Choice


def pieces(message: str, forms: Forms) -> list[Piece]:
    """What has no choice, or is not valid, is just words."""
    if not _HEAD.search(message):
        return [Words(message)]
    try:
        parts, end = _parse(message, 0, None, 0)
    except ValueError:
        return [Words(message)]
    if end < len(message):
        return [Words(message)]
    # A pair of tags may span sentences, and must then lie in one branch.
    sentences = [parts] if "</" in message else _sentences(parts)
    return [x for own in sentences for x in _written(own, forms, _can_spread(own, forms), ())]


def _parse(text: str, at: int, plural: _Choice | None, depth: int) -> tuple[list[_Part], int]:
    """Up to the brace that closes them."""
    parts: list[_Part] = []
    while at < len(text) and text[at] != "}":
        if head := _HEAD.match(text, at):
            choice, at = _parse_choice(text, head, plural, depth)
            parts.append(choice)
        elif text[at] == "#":
            parts.append(_Hash(plural) if plural else "#")
            at += 1
        elif found := _TEXT.match(text, at):
            parts.append(found[0])
            at = found.end()
        else:
            raise ValueError("A brace is not closed.")
    return parts, at


def _parse_choice(
    text: str, head: regex.Match, plural: _Choice | None, depth: int
) -> tuple[_Choice, int]:
    choice, at = _Choice(head[0], head["name"], head["kind"], bool(head["offset"])), head.end()
    while depth < _DEEPEST and (key := _KEY.match(text, at)):
        inner = plural if choice.kind == "select" else choice
        choice.branches[key[1]], end = _parse(text, key.end(), inner, depth + 1)
        at = end + 1
    if not (choice.branches and at < len(text) and (closing := _END.match(text, at))):
        raise ValueError("A choice is not closed.")
    return choice, closing.end()


def _sentences(parts: Sequence[_Part]) -> list[list[_Part]]:
    sentences: list[list[_Part]] = [[]]
    for part in parts:
        first, *rest = _SENTENCE_END.split(part) if isinstance(part, str) else [part]
        sentences[-1].append(first)
        sentences += [[piece] for piece in rest]
    return sentences


def _branches(choice: _Choice, forms: Forms) -> dict[str, tuple[list[_Part], str]]:
    """By the target's keys, each with its `Form.number`."""
    own = choice.branches
    if choice.kind == "select" or "other" not in own:
        return {key: (parts, "") for key, parts in own.items()}
    branches = {key: (parts, "") for key, parts in own.items() if key.startswith("=")}
    for name, form in forms(choice.kind == "selectordinal").items():
        if not (form.category == "one" and "one" not in own and "=1" in own):
            branches[name] = form.among(own), form.number
    return branches


def _can_spread(parts: Sequence[_Part], forms: Forms) -> bool:
    """Only `#` gives a count less its offset, and it cannot stand in another choice."""
    choices = list(_choices(parts))
    is_bound = len(choices) > 1 and any(choice.has_offset for choice in choices)
    return not is_bound and _variants(parts, forms) <= _MOST_VARIANTS


def _choices(parts: Sequence[_Part]) -> Iterator[_Choice]:
    for choice in (part for part in parts if isinstance(part, _Choice)):
        yield choice
        for branch in choice.branches.values():
            yield from _choices(branch)


def _variants(parts: Sequence[_Part], forms: Forms) -> int:
    count = 1
    for choice in (part for part in parts if isinstance(part, _Choice)):
        if count <= _MOST_VARIANTS:
            count *= sum(_variants(inner, forms) for inner, _ in _branches(choice, forms).values())
    return count


def _written(
    parts: Sequence[_Part], forms: Forms, spreads: bool, around: Sequence[tuple[_Choice, str]]
) -> Iterator[Piece]:
    """If it `spreads`, the first choice takes all else into its branches."""
    first = next((at for at, part in enumerate(parts) if isinstance(part, _Choice)), None)
    for at, part in enumerate(parts):
        if spreads and first not in (None, at):
            continue
        if not isinstance(part, _Choice):
            yield _leaf(part, around, spreads)
            continue
        yield Syntax(part.head)
        for key, (branch, number) in _branches(part, forms).items():
            whole = [*parts[:at], *branch, *parts[at + 1 :]] if spreads else branch
            yield Syntax(f" {key} {{")
            yield from _written(whole, forms, spreads, [*around, (part, number)])
            yield Syntax("}")
        yield Syntax("}")


def _leaf(part: str | _Hash, around: Sequence[tuple[_Choice, str]], has_moved: bool) -> Piece:
    numbers = {choice: number for choice, number in around if choice.kind != "select"}
    if isinstance(part, _Hash):
        is_own = not has_moved or around[-1][0] is part.plural
        return Count("#" if is_own else f"{{{part.plural.name}, number}}", numbers[part.plural])
    if part == "#" and around and around[-1][0] in numbers:
        return Count("'#'")
    name = part.strip("{} ").partition(",")[0].strip() if part.startswith("{") else None
    named = (number for choice, number in numbers.items() if choice.name == name)
    if number := next(named, ""):
        return Count(part, number)
    return Words(part, next(reversed(numbers.values()), ""))
