"""When each sentence of a subtitle file is spoken."""

import collections

from docmt_tf.files.layout import Slot
from docmt_tf.files.subtitles.spoken_sentences import Part, SpokenSentence


def sentence_times(sentences: list[SpokenSentence]) -> list[tuple[int, int]]:
    """Start and end in milliseconds. Sentences in one cue share its time by their lengths."""
    whole: collections.Counter[tuple[Slot, int]] = collections.Counter()
    for sentence in sentences:
        for part in sentence.parts:
            whole[_cue_of(part)] += len(part.text)
    spoken: collections.Counter[tuple[Slot, int]] = collections.Counter()

    def now(part: Part) -> int:
        cue, key = part.turn.cue, _cue_of(part)
        return cue.start_ms + (cue.end_ms - cue.start_ms) * spoken[key] // max(whole[key], 1)

    times = []
    for sentence in sentences:
        start = now(sentence.parts[0])
        for part in sentence.parts:
            spoken[_cue_of(part)] += len(part.text)
        times.append((start, now(sentence.parts[-1])))
    return times


def _cue_of(part: Part) -> tuple[Slot, int]:
    """The rows of a cue that rolls have one slot, but times of their own."""
    return part.turn.cue.slot, part.turn.cue.start_ms
