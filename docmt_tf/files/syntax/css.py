"""The little of CSS that says how an element's text must be read."""

import re
from collections.abc import Mapping

_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)")
_DECLARATION = re.compile(r"(?<![\w-])(white-space|font-family)\s*:\s*([^;!]*)")
_SIMPLE_SELECTOR = re.compile(r"[\w-]*(?:[.#][\w-]+)?")


class StyleSheet:
    """A rule counts for the class or id that its selector ends in, wherever that stands."""

    def __init__(self, text: str = "") -> None:
        self._rules: dict[str, dict[str, str]] = {}
        self.add(text)

    def add(self, text: str) -> None:
        for rule in _COMMENT.sub("", text.lower()).split("}"):
            head, _, body = rule.rpartition("{")
            if declared := _declared(body):
                for selector in re.split("[{;]", head)[-1].split(","):
                    *outer, last = selector.replace(">", " ").split() or [""]
                    is_specific = not outer or "." in last or "#" in last
                    if is_specific and _SIMPLE_SELECTOR.fullmatch(last):
                        self._rules.setdefault(last, {}).update(declared)

    def copy(self) -> "StyleSheet":
        sheet = StyleSheet()
        sheet._rules = {selector: dict(rule) for selector, rule in self._rules.items()}
        return sheet

    def of(self, name: str, attributes: Mapping[str, str]) -> dict[str, str]:
        """An element's own properties, in small letters."""
        marks = [*(f".{x}" for x in attributes.get("class", "").split())]
        marks.append(f"#{attributes.get('id', '')}")
        properties = dict(self._rules.get(name, {}))
        for mark in map(str.lower, marks):
            properties |= self._rules.get(mark, {}) | self._rules.get(name + mark, {})
        return properties | _declared(attributes.get("style", "").lower())


def _declared(text: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(text)}
