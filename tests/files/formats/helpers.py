"""Stand-in translators that know their own word links, and small archives."""

import io
import itertools
import re
import zipfile

from docmt_tf.documents import Link
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.markup.placer import Placer
from docmt_tf.registry import LAYOUTS

WORD = re.compile(r"\{\d+\}|\w+")


def backwards(sentence):
    """Each word is spelt backwards, and the words change ends. Marks keep their places."""
    words = [word if word[0] == "{" else word[::-1] for word in WORD.findall(sentence)]
    return WORD.sub(lambda _: words.pop(), sentence)


def link_backwards(pairs):
    return [
        [
            Link(own.end() - 1, other.end() - 1, 1.0)
            for own, other in zip(WORD.finditer(a), [*WORD.finditer(b)][::-1], strict=False)
        ]
        for a, b in pairs
    ]


def layout_of(content, input_format, target="de"):
    data = content.encode() if isinstance(content, str) else content
    return LAYOUTS[input_format].read(data, Reading("sample", None, "en", target))


def translated(content, input_format, translate=backwards, target="de"):
    layout = layout_of(content, input_format, target)
    placer = Placer(link_backwards if translate is backwards else None)
    return layout.render([[translate(s) for s in d] for d in layout.documents], placer)


def sentences_of(content, input_format):
    return list(itertools.chain(*layout_of(content, input_format).documents))


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text, zipfile.ZIP_DEFLATED * (name != "mimetype"))
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def run(text, properties=""):
    inner = text if text.startswith("<") else f'<w:t xml:space="preserve">{text}</w:t>'
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{inner}</w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def docx(body, **parts):
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{kind}.{name}'
        f'{".main" * (name == "document")}+xml"/>'
        for name in parts
    )
    members = {f"word/{n}.xml": f"<w:{n} {W}>{inner}</w:{n}>" for n, inner in parts.items()}
    return zipped({"[Content_Types].xml": f"<Types>{types}</Types>", **members})


def xliff(*units, version="1.2"):
    file = "<file id='f'>{}</file>" if version >= "2" else "<file><body>{}</body></file>"
    namespace = f"urn:oasis:names:tc:xliff:document:{version}"
    return f'<xliff version="{version}" xmlns="{namespace}">{file.format("".join(units))}</xliff>'
