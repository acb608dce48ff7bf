"""Small files and stand-in translators for the layout tests."""

from collections.abc import Callable, Sequence

from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.reading import parse_layout


def layout_of(text: str, input_format: str, language: str | None = "en", **options) -> Layout:
    return parse_layout(text, input_format, name="sample", language=language, **options)


def sentences_of(text: str, input_format: str, **options) -> list[str]:
    documents = layout_of(text, input_format, **options).documents
    assert len(documents) <= 1
    return documents[0] if documents else []


def translated(text: str, input_format: str, translate: Callable[[str], str], **options) -> str:
    layout = layout_of(text, input_format, **options)
    translations = [list(map(translate, document)) for document in layout.documents]
    return layout.render(translations, Placer())


def unchanged(sentence: str) -> str:
    return sentence


def stamp(milliseconds: int) -> str:
    seconds, milliseconds = divmod(milliseconds, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"


def srt(*texts: str, pauses: dict[int, int] | None = None) -> str:
    """Cues of three seconds, back to back except for `pauses` before the given ones."""
    blocks, start = [], 0
    for index, text in enumerate(texts):
        start += (pauses or {}).get(index, 0)
        blocks.append(f"{index + 1}\n{stamp(start)} --> {stamp(start + 3000)}\n{text}\n")
        start += 3000
    return "\n".join(blocks)


def timed(input_format: str, cues: list[tuple[int, int, str]], settings: Sequence[str] = ()) -> str:
    """A SubRip or WebVTT file of (start, end, text), with `settings` after the first times."""
    blocks = ["WEBVTT\n"] if input_format == "vtt" else []
    for index, (start, end, text) in enumerate(cues):
        times = f"{stamp(start)} --> {stamp(end)}"
        times = times.replace(",", ".") if input_format == "vtt" else f"{index + 1}\n{times}"
        blocks.append(f"{' '.join([times, *settings[index : index + 1]]).rstrip()}\n{text}\n")
    return "\n".join(blocks)


def subtitles(input_format: str, *texts: str, settings: Sequence[str] = ()) -> str:
    """Cues of three seconds, back to back."""
    cues = [(3000 * index, 3000 * (index + 1), text) for index, text in enumerate(texts)]
    return timed(input_format, cues, settings)


def cue_rows(text: str) -> list[list[str]]:
    """The lines of each cue of a file that `timed` wrote."""
    blocks = [block.split("\n") for block in text.removesuffix("\n").split("\n\n")]
    return [block[2 if block[0].isdigit() else 1 :] for block in blocks if block != ["WEBVTT"]]
