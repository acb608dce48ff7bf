"""What a file is, by its name and its first lines. Taking code for prose would destroy it."""

import contextlib
import enum
import fnmatch
import functools
import mimetypes
from pathlib import Path, PurePath
from typing import NamedTuple

import babel
import regex

from docmt_tf.errors import UserError
from docmt_tf.languages.codes import base_language
from docmt_tf.registry import CATALOGUES, LAYOUTS
from docmt_tf.storage.text_file import decode_stream, open_input

_HEAD_CHARACTERS = 20_000

_AS_PROSE = "read it as prose with --input_format=text."
_ADVICE = {
    "pdf doc dot odt rtf pages wpd": "Save it as DOCX first.",
    "mobi azw azw3 fb2": "Convert it to EPUB first.",
    "sbv ttml dfxp smi scc stl": "Convert it to SRT or WebVTT first.",
    "xls xlsx xlsm ods ppt pptx odp numbers idml": "Convert it to XLIFF first.",
    "rst rest adoc asciidoc org textile qmd rmd tex texi typ ipynb dita eml": (
        f"Convert it to Markdown, HTML or PO first, or {_AS_PROSE}"
    ),
    "properties stringsdict resx ftl tmx csv tsv": (
        f"Convert it to XLIFF or PO first, or {_AS_PROSE}"
    ),
}
_ADVICE_BY_SUFFIX = {x: advice for names, advice in _ADVICE.items() for x in names.split()}
_PACKED = {"bz2", "xz", "zst", "zip", "tgz", "7z"}
_DATA = {"toml", "ini", "jsonl", "jsonc", "json5"}
# What neither Pygments nor `mimetypes` knows.
_OTHER_CODE = {"astro", "conf", "ejs", "env", "erb", "lock", "map", "njk", "svelte"}
_TOOLS_FILES = regex.compile(
    r"""(?ix) (robots|humans|(app-)?ads|runtime|constraints|cmakecache|.+\.license
        |requirements([-_.]\w+)?|(dev|test|docs?)[-_]requirements)\.txt
    | (package|composer|bower|deno|vercel|firebase|angular|renovate|.*manifest|.*[-.]lock
        |.*config(\..+)?|npm-shrinkwrap|.*schema|openapi|swagger)\.json
    | (?-i:(?!Profile)[A-Z][a-z]+file|CNAME|CODEOWNERS|VERSION|_redirects|_headers)"""
)
_OPENINGS = regex.compile(
    r"""(?i)\s*+(?:(?P<html>(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)\b)"""
    r"""|(?P<xliff>(?:<\?xml[^>]*>\s*)?<xliff\b)|(?P<json>(?:\[\s*)?\{\s*"[^"\n]*"\s*:)"""
    r"""|(?P<po>(?:\#.*\n\s*)*+msgid\s+")|\#!\s*/|%!PS|<\?(?:xml|php)\b|-----BEGIN\ [A-Z ]*KEY)"""
)
_LANGUAGE_CODE = r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?"
LANGUAGE_TAG = regex.compile(_LANGUAGE_CODE)
LOCALE_PLACE = regex.compile(r"(?i)_?locales?|i18n|l10n|lang|translations?|messages|strings")
YAML_LOCALE_KEY = regex.compile(
    rf"""(?:[ \t]*+(?:[\#%].*|---.*)?\r?\n)*+(?P<key>["':]?(?P<code>{_LANGUAGE_CODE})["']?):\s"""
)
_ANDROID_STRINGS = regex.compile(r"(?s)<resources\b.*?<(?:string|plurals)\b")
_CODE_LINE = regex.compile(
    r"""(?x) ^\s*+(?: [\w.$@\[\]-]++\s*+[-+:?]?=(?!=) | (?:\$|>>>|//|;;)\s | \./\w | \#include\b
        | \.[A-Z]{1,2}\b | (?:\S++\s++){0,2}\S+(?<!\p{Ll});\s*$ | (?:use|using|return)\ \S+;
        | (?:import|from)\ [\w.]++(?:\s*$|\ import\ |\ as\ ) )
    | \{\s*$ | ^\s*+\} | \w\((?!\p{Ll}{1,3}\))[^()]{0,200}+\)[;:)]?\s*$ | \)\)\s*$ | \s--?[a-z]++\b
    | \s(?:==|&&|\|\||:=)\s"""
)
_SENTENCE = regex.compile(r"^[\s*•-]*+\p{Lu}\p{Ll}*+,? \p{L}.*[^;{)\s]\s*+$|\p{L}[.?!]\s*+$")


class Role(enum.Enum):
    UNREAD = enum.auto()  # People read it, but we cannot.
    OTHER = enum.auto()  # Code, settings, an image.


class Refusal(NamedTuple):
    role: Role
    reason: str


def suffix_of(name: str) -> str:
    """In small letters, without its dot and apart from `.gz`."""
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix[1:]
    return "" if " " in suffix else suffix


def format_of(name: str) -> str:
    """The format that a file's extension stands for."""
    return LAYOUTS.for_suffix(f".{suffix_of(name)}") or "text"


def resolved_format(input_format: str, name: str) -> str:
    """Refuses, unless told its format, a file of a kind that is not read."""
    if input_format != "auto":
        return input_format
    if refusal := refusal_by_name(name):
        raise UserError(refusal.reason)
    return format_of(name)


def is_catalogue(name: str, input_format: str) -> bool:
    """Whether it keeps its source text when translated, and so may be its own output."""
    return resolved_format(input_format, name) in CATALOGUES


def refusal_by_name(name: str) -> Refusal | None:
    base, suffix, own = PurePath(name).name.removesuffix(".gz"), suffix_of(name), format_of(name)
    if _TOOLS_FILES.fullmatch(base):
        advice = f"To translate it all the same, give --input_format={own}."
        return Refusal(Role.OTHER, f"{name} is for programs, not a document. {advice}")
    if own in ("yaml", "android") and not _holds_strings(name, own):
        advice = f"If it holds an app's strings, give --input_format={own}."
        return Refusal(Role.OTHER, f"{name} looks like settings or data. {advice}")
    if own != "text":
        return None
    if base.endswith(".rst.txt"):  # Sphinx publishes its sources so.
        suffix = "rst"
    if suffix in _ADVICE_BY_SUFFIX:
        advice = _ADVICE_BY_SUFFIX[suffix]
        return Refusal(Role.UNREAD, f"{name}: {suffix.upper()} files are not read. {advice}")
    is_code = _has_lexer(base) or _has_media_type(suffix) or suffix in _OTHER_CODE | _DATA
    if is_code and not _is_label(suffix):
        what = f"{suffix.upper()} files" if suffix not in ("", "txt") else "such files"
        return Refusal(Role.OTHER, f"{name}: {what} are not read. If it is text, {_AS_PROSE}")
    return None


def _holds_strings(name: str, kind: str) -> bool:
    """Most YAML and XML is no text for people."""
    path, head = Path(name), ""
    with contextlib.suppress(UserError, OSError):
        if path.is_file():
            with open_input(path) as stream:
                head = next(decode_stream(stream, name, None, quiet=True), "")
    if kind == "android":
        return bool(_ANDROID_STRINGS.search(head)) or path.name.startswith("strings.")
    key = YAML_LOCALE_KEY.match(head)
    words = path.name.removesuffix(".gz").split(".")[:-1]
    is_placed = any(map(LOCALE_PLACE.fullmatch, [*path.absolute().parts[-3:-1], *words]))
    codes = [*filter(LANGUAGE_TAG.fullmatch, words[-1:]), key["code"] if key else ""]
    # "ci.yml" and a workflow's "on:" name no language.
    return is_placed or any(map(is_locale, codes))


def is_locale(code: str) -> bool:
    return babel.localedata.exists(base_language(code) or "-")


def refusal_by_content(text: str, name: str) -> Refusal | None:
    """For input whose name does not say that it is anything but prose."""
    found = _OPENINGS.match(text)
    if found and found.lastgroup:
        advice = f"Give --input_format={found.lastgroup}, or {_AS_PROSE}"
        return Refusal(Role.UNREAD, f"{name} looks like {found.lastgroup.upper()}. {advice}")
    # Polish shares its extension with Perl, and a first chapter with a manual page.
    is_suspect = _has_lexer(PurePath(name).name.removesuffix(".gz"))
    lines = text[:_HEAD_CHARACTERS].splitlines()
    can_tell = is_suspect or (suffix_of(name) != "txt" and len(lines) > 1)
    if found or (can_tell and code_share(lines) > (0.2 if is_suspect else 0.5)):
        return Refusal(Role.OTHER, f"{name} looks like code or data. If it is text, {_AS_PROSE}")
    return None


def code_share(lines: list[str]) -> float:
    """Of the lines that are not blank, how many look like a program's or a shell's."""
    verdicts = [bool(_CODE_LINE.search(x)) and not _SENTENCE.search(x) for x in lines if x.strip()]
    return sum(verdicts) / max(len(verdicts), 1)


def has_prose_name(name: str, language: str) -> bool:
    """Whether it may be prose in `language`, if that is known."""
    suffix = suffix_of(name)
    if suffix in ("", "txt", "text") or (name.startswith("README.") and not _is_label(suffix)):
        return True
    own = base_language(suffix)
    return _is_label(suffix) and (len(own) != 2 or language in ("", own))


def check_output_name(output: str, content: str, *fitting_suffixes: str) -> None:
    """Refuses a name that promises another format than `content`."""
    suffix, named = suffix_of(output), format_of(output)
    is_plain = content in ("text", "lines")
    if suffix in fitting_suffixes:
        return
    if named != "text":
        # Word does not open a document under a template's extension, or the reverse.
        fits = (named == content != "docx") or (is_plain and named == "markdown")
    elif suffix == "txt":
        fits = is_plain or content == "markdown"
    else:
        is_known = suffix in {*_ADVICE_BY_SUFFIX, *_PACKED, *_DATA} or _has_media_type(suffix)
        fits = not is_known or _is_label(suffix)
    if not fits:
        held = "plain text" if is_plain else content.upper()
        raise UserError(
            f"The output {output} would hold {held}, as formats are not converted. Give it an "
            "extension that fits."
        )


def check_translation_name(output: str, input: str, input_format: str) -> None:
    """The input's own extension always fits."""
    content, own = resolved_format(input_format, input), [suffix_of(input)]
    if content == "docx" and format_of(input) != content:
        own.append("docx")
    if input == "-" and input_format in ("text", "lines"):  # Only the user knows what it is.
        own += [x for x, advice in _ADVICE_BY_SUFFIX.items() if _AS_PROSE in advice]
        own += [*_DATA, "yaml", "yml"]
    try:
        check_output_name(output, content, *own)
    except UserError as error:
        raise UserError(f"{error} If the input is something else, set --input_format.") from None


def _is_label(suffix: str) -> bool:
    """Whether it may only number a text, or name its language or its side of a corpus."""
    if suffix.isdigit() or suffix in ("src", "tgt", "ref", "hyp", "tst"):
        return True
    # Most groups of three letters are the code of some language, so only the large ones count.
    return suffix not in ("br", "sh", "ts") and len(base_language(suffix)) == 2


def _has_media_type(suffix: str) -> bool:
    return _media_types().get(f".{suffix}") not in (None, "text/plain", "application/octet-stream")


@functools.cache
def _media_types() -> dict[str, str]:
    """Python's own table, which is the same on every machine."""
    return mimetypes.MimeTypes().types_map[True]


def _has_lexer(name: str) -> bool:
    return any(map(_lexers_names().match, (name, name.lower())))


@functools.cache
def _lexers_names() -> regex.Pattern:
    from pygments.lexers import get_all_lexers

    globs = {glob for _, _, globs, _ in get_all_lexers(plugins=False) for glob in globs}
    plain = {"*.txt", "todo.txt", "control"}
    return regex.compile("|".join(map(fnmatch.translate, sorted(globs - plain))))
