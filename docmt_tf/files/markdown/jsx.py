"""Finds where the JavaScript of MDX ends: an expression, an import or export, a tag."""

from typing import NamedTuple

import regex

from docmt_tf.files.syntax.html_tags import VOID, Token

# A quote that follows a letter, or that its line does not close, is an apostrophe in JSX.
_TOKEN = regex.compile(
    r"""(?x) (?P<opens>[{(\[]) | (?P<closes>[})\]]) | (?P<blank>\n(?=[ \t\r]*\n))
    | (?<![\w\\])(?P<quote>["'])(?:\\.|(?!(?P=quote))[^\\\n])*+(?P=quote)
    | (?<!\\)`(?s:\\.|[^\\`])*+` | /\*(?s:(?!/\*).)*?\*/ | (?<![:\\])//.*"""
)
_TAG_START = regex.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w.-]*+|(?=>))(?=[\s/>])")
_ATTRIBUTE = regex.compile(
    r"""(?x) \s*+ (?: (?P<end>/?\s*>) | (?P<code>)(?=\{) | (?P<name>[\w:@.-]++)
    (?:\s*+=\s*+ (?: (?P<quoted>"[^"]*+"|'[^']*+') | (?P<code>)(?=\{) | [^\s"'<>]++ ))? )"""
)


class JsxTag(NamedTuple):
    token: Token  # Its name keeps its case: `<Link>` is not `<link>`.
    values: dict[str, range]  # Of the attributes in quotes, without those.
    has_code: bool


class Scripts:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ends: dict[int, int | None] = {}  # Of every brace seen, so none is followed twice.

    def expression_end(self, start: int) -> int | None:
        if start not in self._ends:
            self._pair_braces(start)
        return self._ends[start]

    def statements_end(self, start: int) -> int:
        """They go on up to a blank line outside brackets."""
        depth = 0
        for token in _TOKEN.finditer(self._text, start):
            depth += bool(token["opens"]) - bool(token["closes"])
            if token["blank"] and depth <= 0:
                return token.start()
        return len(self._text)

    def tag_at(self, start: int) -> JsxTag | None:
        if not (opening := _TAG_START.match(self._text, start)):
            return None
        name, has_code = opening["name"], False
        attributes: dict[str, str] = {}
        values: dict[str, range] = {}
        at: int | None = opening.end()
        while at and (found := _ATTRIBUTE.match(self._text, at)):
            at = found.end()
            if found["end"]:
                is_empty = found["end"] != ">" or name in VOID
                kind = "end" if opening["closes"] else "empty" if is_empty else "start"
                return JsxTag(Token(kind, name, attributes, range(start, at)), values, has_code)
            attributes[found["name"] or ""] = (found["quoted"] or "")[1:-1]
            if found["quoted"]:
                values[found["name"]] = range(found.start("quoted") + 1, at - 1)
            elif found["code"] is not None:
                at, has_code = self.expression_end(at), True
        return None

    def _pair_braces(self, start: int) -> None:
        opened = []
        for token in _TOKEN.finditer(self._text, start):
            if token[0] == "{":
                if self._ends.get(token.start(), True) is None:
                    break
                opened.append(token.start())
            elif token[0] == "}":
                self._ends[opened.pop()] = token.end()
                if not opened:
                    break
        self._ends.update(dict.fromkeys(opened))
