"""The string values of YAML, each with its place and a way to write another in its style."""

import dataclasses
import json
from collections.abc import Iterator

import regex
import yaml

from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.limits import MAX_NESTING

_PROPERTIES = regex.compile(r"(?:[&!]\S*+\s++)*+")  # An anchor and a tag.
_BLOCK_HEAD = regex.compile(r"[^\r\n]*+(?:[ ]*+(?:\r\n?|\n))++(?P<indent>[ ]*+)")
_UNPRINTABLE = regex.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_STRING_TAGS = None, "!", "tag:yaml.org,2002:str"


@dataclasses.dataclass(frozen=True)
class YamlString:
    path: tuple[str, ...]  # Its keys. A list adds none.
    text: str
    span: range
    key: range | None  # Where its own key stands, unless it is an item of a list.
    is_in_flow: bool  # Between brackets or braces.
    _source: Source

    def edit(self, text: str) -> Edit:
        """In double quotes, if its own style cannot hold the text."""
        old = self._source[self.span]
        if old[0] in "|>":
            new = self._as_block(old, text)
        else:
            new = "'" + text.replace("'", "''") + "'" if old[0] == "'" else text
            is_read_back = _loaded(f"[{new}]" if self.is_in_flow else f"- {new}") == [text]
            new = new if is_read_back and old[0] != '"' and "\n" not in text else ""
        return Edit(self.span, new or _double_quoted(text))

    def _as_block(self, old: str, text: str) -> str:
        head, body = _BLOCK_HEAD.match(old), text.strip("\n")
        folded = regex.sub(r"(?m)^\S.*\n(?=\n*\S)", r"\g<0>\n", body) if old[0] == ">" else body
        lines = [line and f"{head['indent']}{line}" for line in folded.split("\n")]
        if regex.match(r"\S*\d", old) or _loaded("\n".join([f"a: {old[0]}-", *lines])) != {
            "a": body
        }:
            return ""
        return old[: head.start("indent")] + self._source.line_end.join(lines)


@dataclasses.dataclass
class _Collection:
    path: tuple[str, ...]
    is_mapping: bool
    is_in_flow: bool
    key: tuple[str, range] | None = None  # That whose value comes next.


def yaml_strings(source: Source, span: range | None = None) -> Iterator[YamlString]:
    """An alias is not followed: its anchor is translated, once."""
    offset, text = (0, source.text) if span is None else (span.start, source[span])
    around = [_Collection((), is_mapping=False, is_in_flow=False)]
    for event in _events(source, text, offset):
        if isinstance(event, yaml.CollectionEndEvent):
            around.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        parent, place = around[-1], _place(event, text, offset)
        key, is_key = parent.key, parent.is_mapping and parent.key is None
        parent.key = (getattr(event, "value", ""), place) if is_key else None
        path = (*parent.path, key[0]) if key else parent.path
        if isinstance(event, yaml.CollectionStartEvent):
            if len(around) > MAX_NESTING:
                raise source.error(place.start, f"it is nested over {MAX_NESTING} levels deep")
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            around.append(_Collection(path, is_mapping, bool(event.flow_style)))
        elif isinstance(event, yaml.ScalarEvent) and not is_key and _is_string(event):
            yield YamlString(path, event.value, place, key and key[1], parent.is_in_flow, source)


def _events(source: Source, text: str, offset: int) -> Iterator[yaml.Event]:
    try:
        yield from yaml.parse(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        at = offset + (error.problem_mark.index if error.problem_mark else 0)
        raise source.error(at, f"it is not valid YAML: {error.problem}") from error
    except yaml.reader.ReaderError as error:
        raise source.error(offset + error.position, f"in YAML, {error.reason}") from error


def _place(event: yaml.Event, text: str, offset: int) -> range:
    assert event.start_mark and event.end_mark
    start = _PROPERTIES.match(text, event.start_mark.index, event.end_mark.index).end()
    return range(offset + start, offset + start + len(text[start : event.end_mark.index].rstrip()))


def _is_string(event: yaml.ScalarEvent) -> bool:
    """A plain scalar may be a number, a date, a truth value or one of Ruby's symbols."""
    if event.tag not in _STRING_TAGS or not event.value.strip():
        return False
    resolved = yaml.resolver.Resolver().resolve(yaml.ScalarNode, event.value, event.implicit)
    return resolved in _STRING_TAGS and bool(
        event.style or not regex.fullmatch(r":\w+", event.value)
    )


def _loaded(text: str) -> object:
    try:
        return yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError):
        return None


def _double_quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
