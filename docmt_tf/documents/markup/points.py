"""Where a tag that holds no words belongs in the translation."""

import bisect

import regex

from docmt_tf.documents.markup.correspondence import Correspondence
from docmt_tf.documents.markup.inline import Kind
from docmt_tf.documents.markup.marked_text import Mark
from docmt_tf.documents.markup.parallel_text import ParallelText

_SPACE, _LAST_SPACE = regex.compile(r"\s"), regex.compile(r"(?r)\s")


def place_point(mark: Mark, texts: ParallelText, words: Correspondence) -> int:
    """Beside the translation of the word that it touches. A line end keeps its share instead."""
    if (exact := texts.exact(mark.start)) is not None:
        return exact
    number = texts.sentence_at(mark.start)
    old, new = texts.source.spans[number], texts.spans[number]
    source, target = words.source, words.target
    sources, targets = source.within(old.start, old.stop), target.within(new.start, new.stop)
    following = bisect.bisect_left(source.starts, mark.start, sources.start, sources.stop)
    if mark.is_space or not (sources and targets):
        at = new.start + (mark.start - old.start) * len(new) // len(old)
    elif following == sources.start:
        at = target.starts[targets[0]]
    elif following < sources.stop and source.starts[following] == mark.start:
        at = target.starts[words.counterpart(following)]
    else:
        word = targets[-1] if following == sources.stop else words.counterpart(following - 1)
        marks = source.text[source.ends[following - 1] : mark.start].strip()
        at = texts.after_marks(target.ends[word], len(marks))
    if not (mark.is_space or stands_free(mark, texts)):
        return at
    text = texts.text
    space = _SPACE.search(text, at, new.stop) or _LAST_SPACE.search(text, new.start, at)
    return space.start() if space else new.stop


def stands_free(mark: Mark, texts: ParallelText) -> bool:
    """Whether it has a space on either side within a sentence, whose translation has only one."""
    around = texts.source.text[max(mark.start - 1, 0) : mark.end + 1]
    return mark.tag.kind is not Kind.PAIR and around.isspace() and texts.is_in_sentence(mark.start)
