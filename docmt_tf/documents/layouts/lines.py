"""One sentence a line; a blank line ends a document."""

import itertools

from docmt_tf.documents.layouts.layout import Layout, Slot, as_one_line


def lines_layout(lines: list[str]) -> Layout:
    """Gives every line that is not blank a slot of its own."""
    documents = [
        list(sentences)
        for is_text, sentences in itertools.groupby(map(as_one_line, lines), key=bool)
        if is_text
    ]
    slots = [
        Slot(index, len(line) - len(line.lstrip()), index, len(line.rstrip()))
        for index, line in enumerate(lines)
        if line.strip()
    ]
    return Layout(documents, lines, slots, fill=list)
