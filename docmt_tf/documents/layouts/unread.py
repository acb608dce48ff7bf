"""Files that must not be taken for prose, which would destroy them."""

from pathlib import PurePath

import regex

from docmt_tf.errors import UserError

_ADVICE = {
    "pdf doc dot odt rtf pages wpd": "Save it as DOCX first.",
    "mobi azw azw3 fb2": "Convert it to EPUB first.",
    "sbv ttml dfxp smi scc stl": "Convert it to SRT or WebVTT first.",
    "mo": "Translate its PO file instead.",
    "xls xlsx xlsm ods ppt pptx odp numbers idml": "Convert it to XLIFF first.",
    "yaml yml toml ini properties strings stringsdict resx xml tmx svg csv jsonl jsonc json5 ipynb "
    "tex": "Convert it to XLIFF or PO first, or read it as prose with --input_format=text.",
}
_ADVICE_BY_SUFFIX = {f".{x}": advice for names, advice in _ADVICE.items() for x in names.split()}
_OPENINGS = regex.compile(
    r"""(?i)\s*+(?:(?P<html>(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)\b)"""
    r"""|(?P<xliff>(?:<\?xml[^>]*>\s*)?<xliff\b)|(?P<json>(?:\[\s*)?\{\s*"[^"\n]*"\s*:)"""
    r"""|(?P<po>(?:\#.*\n\s*)*+msgid\s+"))"""
)


def refuse_unread_suffix(name: str) -> None:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    if advice := _ADVICE_BY_SUFFIX.get(suffix):
        raise UserError(f"{name}: {suffix[1:].upper()} files are not read. {advice}")


def refuse_markup_as_prose(text: str, name: str) -> None:
    """For input whose name does not say what it is."""
    if found := _OPENINGS.match(text):
        raise UserError(
            f"{name} looks like {str(found.lastgroup).upper()}. Give --input_format="
            f"{found.lastgroup}, or --input_format=text to read it as prose."
        )
