"""MDX has no indented code, so CommonMark's parser must not see what would be taken for it."""

import bisect

import regex

_LINE = regex.compile(r"(?m)^(?P<indent>[ \t]*+)(?=\S)(?P<marker>(?:[-*+]|\d{1,9}[.)])[ ]{1,4})?")


class Unindented:
    """Each line keeps only the indentation that holds it in its list's item."""

    def __init__(self, original: str) -> None:
        self._cuts, self._removed = [-1], [0]  # Places in `text`, and how much is gone up to each.
        items = [(0, 0)]  # The column of each open item's content, in the original and in `text`.
        pieces, copied = [], 0
        for line in _LINE.finditer(original):
            indent = len(line["indent"].expandtabs(4))
            while items[-1][0] > indent:
                items.pop()
            kept = items[-1][1]
            if marker := line["marker"]:
                items.append((indent + len(marker), kept + len(marker)))
            pieces += [original[copied : line.start()], " " * kept]
            copied = line.end("indent")
            self._cuts.append(line.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(line["indent"]) - kept)
        self.text = "".join([*pieces, original[copied:]])

    def in_original(self, span: range) -> range:
        start = span.start + self._removed[bisect.bisect_right(self._cuts, span.start) - 1]
        stop = span.stop + self._removed[bisect.bisect_left(self._cuts, span.stop) - 1]
        return range(start, max(start, stop))
