"""What follows from --source_language and --target_language: the model, and a call for each."""

import re
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.cli.command import Command
from docmt_tf.languages.codes import base_language
from docmt_tf.options import Flags, require
from docmt_tf.storage.locations import bundled_names
from docmt_tf.storage.pairs import described, opus_models, pair_name

_LANGUAGE = "{language}"
_WRITTEN = "output", "review_file", "warnings_file"
_NEED_A_MODEL = {"translate", "evaluate", "score", "contrastive", "export", "serve"}
_HEAD_BYTES = 16_384
# By suffix. Other files may quote such a declaration, and Word's tell the keyboard's language.
_DECLARATIONS = {
    ".html .htm .xhtml": rb"""(?i)<html\b[^<>]*?\s(?:xml:)?lang=["']?([\w-]+)""",
    ".xlf .xliff .mqxliff .sdlxliff": rb"""\s(?:source-language|srcLang)=["']([\w-]+)""",
    ".xcstrings .arb": rb'"(?:sourceLanguage|@@locale)"\s*:\s*"([\w-]+)',
    ".po .pot": rb'(?m)^"X-Source-Language: *([\w-]+)',
    ".vtt": rb"\A(?:[^\r\n]+\r?\n)+?Language: *([\w-]+)",
}


def calls_of(given: Flags) -> list[Flags]:
    """One for each target language."""
    targets = list(dict.fromkeys(filter(None, given.get("target_language", "").split(","))))
    if len(targets) > 1:
        require(given.get("mode") == ("translate",), "Only translate takes several languages.")
        source = Path(given.get("input", "-"))
        require(
            source.is_file() or source.is_dir(),
            "For several languages, --input must be a file or a folder.",
        )
        for flag in (x for x in _WRITTEN if x in given or x == "output"):
            require(
                _LANGUAGE in given.get(flag, ""),
                f"For several languages, --{flag} needs {_LANGUAGE} in its path.",
            )
    return [with_chosen_model(_for_language(given, code)) for code in targets] or [given]


def with_chosen_model(given: Flags) -> Flags:
    """The flags are not yet checked, since --extensions may add to their choices."""
    target, modes = given.get("target_language"), set(given.get("mode", ()))
    if given.keys() & {"model", "model_dir", "server"} or not (target and _NEED_A_MODEL & modes):
        return given
    source = given.get("source_language") or _declared_language(Path(given.get("input", "-")))
    source = source or "en"
    for code in (source, target):
        require(base_language(code), f"{code} is no language's code, such as de or pt-BR.")
    require(
        base_language(source) != base_language(target),
        f"The input is taken to be in {source} already. Say otherwise with --source_language.",
    )
    return {**given, "model": pair_name(source, target)}


def model_list(command: Command) -> Iterator[str]:
    """Of the languages that the command names, if any."""
    bundled = {
        name: f"bundled, on T5-{'base' if 'base' in name else 'small'} (Apache-2.0)"
        for name in bundled_names()
    }
    models = {pair: described(name) for pair, name in opus_models().items()} | bundled
    for name, about in sorted(models.items()):
        source, target = name.split("-")[:2]
        wanted = pair_name(command.source_language or source, command.target_language or target)
        if wanted == f"{source}-{target}":
            yield f"{name:<12}{about}"


def _for_language(given: Flags, code: str) -> Flags:
    """Flags are read in small letters, but a path says `pt-BR`."""
    paths = *_WRITTEN, "glossary", "translation_memory", "model"
    spelt = re.sub(r"(?<=[-_])[a-z]{2}\b", lambda region: region[0].upper(), code)
    spelt = re.sub(r"(?<=[-_])[a-z]{4}\b", lambda script: script[0].title(), spelt)
    own = {flag: given[flag].replace(_LANGUAGE, spelt) for flag in paths if flag in given}
    return {**given, **own, "target_language": code}


def _declared_language(path: Path) -> str:
    for suffixes, pattern in _DECLARATIONS.items():
        if path.suffix.lower() in suffixes.split() and path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES).replace(b"\0", b"")  # As UTF-16 has them.
            found = re.search(pattern, head)
            return base_language(found[1].decode()) if found else ""
    return ""
