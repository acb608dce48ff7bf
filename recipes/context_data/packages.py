"""Fetches Debian's packages of LibreOffice's and Firefox's translations, and reads them raw."""

import html
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import polib

from docmt_tf.errors import UserError
from recipes.context_data.sentences import Pair

HELP = "usr/share/libreoffice/help"
# Not Basic's and Math's references, which are mostly code.
HELP_MODULES = ("shared", "swriter", "scalc", "simpress", "sdraw", "schart", "sdatabase")
ACCESS_KEY = re.compile(r"(?<![_~])[_~](?=\w)")
ENTRY = re.compile(r"([\w.-]+) *= *(.*)|\s+(\.[\w-]+) *= *(.*)")
PARAGRAPH = re.compile(r'<(p|h[1-6]) id="((?:par|hd)_id\w+)"[^>]*>(.*?)</\1>', re.S)
# Keys, code, and text that differs between systems.
NOT_PROSE = re.compile(r'hidden=|<(?:img|br|code|sub|sup)\b|class="(?:input|literal|keycode)')


def names(code: str) -> list[str]:
    return [
        f"libreoffice-l10n-{code}",
        f"libreoffice-help-{code}",
        "libreoffice-help-en-us",
        f"firefox-esr-l10n-{code}",
        "firefox-esr-l10n-en-gb",
    ]


def fetch(folder: Path, code: str) -> None:
    """Unpacks each package that `folder` lacks into a folder of its name. Installs nothing."""
    missing = [name for name in names(code) if not (folder / name).is_dir()]
    if not missing:
        return
    by_hand = f"unpack each of these Debian packages into {folder}/NAME: {', '.join(missing)}."
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise UserError(f"There is no apt-get or dpkg-deb here, so {by_hand}")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:

        def run(*command: str | Path) -> None:
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
            if done.returncode:
                raise UserError(f"{done.stderr.strip()}\nRun `apt-get update`, or {by_hand}")

        run("apt-get", "download", *missing)
        for name in missing:
            run("dpkg-deb", "--extract", next(Path(scratch).glob(f"{name}_*.deb")).name, name)
            Path(scratch, name).rename(folder / name)


def libreoffice_strings(folder: Path, code: str) -> Iterator[Pair]:
    for path in sorted((folder / f"libreoffice-l10n-{code}").rglob("*.mo")):
        for entry in polib.mofile(str(path)):
            pair = Pair(entry.msgid, entry.msgstr)
            # More than one such mark is part of an identifier.
            if entry.msgstr and all(len(ACCESS_KEY.findall(side)) < 2 for side in pair):
                yield Pair(*(ACCESS_KEY.sub("", side) for side in pair))


def firefox_strings(folder: Path, code: str) -> Iterator[Pair]:
    sources, targets = (language_pack(folder, locale) for locale in ("en-GB", code))
    return (Pair(source, targets[key]) for key, source in sources.items() if key in targets)


def language_pack(folder: Path, locale: str) -> dict[tuple[str, str], str]:
    """The messages by file and name, without those of the developers' tools."""
    messages = {}
    packs = (folder / f"firefox-esr-l10n-{locale.lower()}").rglob("*.xpi")
    for path in sorted(pack for pack in packs if pack.is_file()):
        with zipfile.ZipFile(path) as pack:
            for name in sorted(pack.namelist()):
                if name.endswith((".ftl", ".properties")) and "devtools" not in name:
                    file = "/".join(part for part in name.split("/") if part != locale)
                    for key, text in one_line_messages(pack.read(name).decode()).items():
                        messages[file, key] = text
    return messages


def one_line_messages(text: str) -> dict[str, str]:
    """Of a Fluent or properties file."""
    messages, parent, key = {}, "", ""
    for line in text.splitlines():
        if entry := ENTRY.fullmatch(line):
            parent = entry[1] or parent
            key = parent + (entry[3] or "")
            messages[key] = entry[2] or entry[4] or ""
        elif line.startswith(" ") and line.strip():
            messages.pop(key, None)
    is_no_text = re.compile(r"(?i)^-|key(code)?$|\.style$|keywords$")
    return {key: text for key, text in messages.items() if text and not is_no_text.search(key)}


def help_pages(folder: Path, code: str) -> Iterator[tuple[str, list[Pair]]]:
    """Each page's name, and its paragraphs and headings in order."""
    english = folder / "libreoffice-help-en-us" / HELP / "en-US/text"
    translated = folder / f"libreoffice-help-{code}" / HELP / code / "text"
    for module in HELP_MODULES:
        for path in sorted((english / module).rglob("*.html")):
            name = path.relative_to(english)
            if (translated / name).exists():
                sources, targets = paragraphs(path), paragraphs(translated / name)
                shared = (key for key in sources if key in targets)
                yield name.as_posix(), [Pair(sources[key], targets[key]) for key in shared]


def paragraphs(page: Path) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for _, key, content in PARAGRAPH.findall(page.read_text(encoding="utf-8")):
        found.setdefault(key, []).append(content)
    return {
        key: html.unescape(re.sub(r"<[^>]*>", "", contents[0]))
        for key, contents in found.items()
        if len(set(contents)) == 1 and not NOT_PROSE.search(contents[0])
    }
