"""Model-written folders."""

import gzip
import logging
from pathlib import Path

import pytest

from docmt_tf.errors import UserError
from docmt_tf.files.reading import FileOptions
from tests.files.file_helpers import contents, mode_of, never, shout, translate_with, write

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

GREETING = '{"greeting": "Hello there."}'


def translate(files, **options):
    """Returns the names of the files that have changed."""
    for name, content in files.items():
        write(f"in/{name}", content)
    translate_with("in", "out", shout, FileOptions(language="en", **options))
    return {x for x in files if Path("out", x).read_bytes() != Path("in", x).read_bytes()}


def test_documents_are_translated_and_all_else_is_copied_and_counted(caplog):
    caplog.set_level(logging.INFO)
    documents = ["index.html", "a/b c/notes.md", "README", "corpus.en", "chapter.1", "a.txt"]
    others = ["a.css", "a.js", "a.js.map", "a.js.br", "robots.txt", "requirements.txt", "CNAME"]
    others += ["CMakeLists.txt", "LICENSE", "LICENSE.md", "Makefile", "MANIFEST.in", "yarn.lock"]
    others += ["site.webmanifest", ".htaccess", ".nojekyll", ".well-known/a.txt", "corpus.de"]
    others += ["node_modules/x/README.md", "a.rst", "a.pdf", "a.adoc"]
    files = dict.fromkeys(documents + others, "Hello there.\n")
    files |= {"a.png": b"\x89PNG\0\0", "blob": b"\0\1\2" * 9, "run": "#!/bin/sh\necho Hello\n"}
    assert translate(files) == set(documents)
    assert f"Translated 6 document(s), and copied {len(files) - 6} other" in caplog.text
    assert "format is not read: a.adoc, a.pdf, a.rst." in caplog.text


def test_only_json_that_people_read_is_translated():
    locales = dict.fromkeys(["en.json", "app.json", "_locales/en/messages.json"], GREETING)
    locales["i18n/shop.json"] = '{"size": 3, "buy": "buy"}'
    data = ["package.json", "tsconfig.app.json", "manifest.json", "package-lock.json"]
    others = dict.fromkeys(
        [*data, "data/a.json", "locales/fr.json", "locales/de/shop.json"], GREETING
    )
    others |= {"people.json": '[{"name": "Rose Hill"}]', "ids.json": '{"a": "left", "b": "top"}'}
    others |= {"sizes.json": '{"title": "Big box", "width": 3}', "broken.json": "{"}
    assert translate(locales | others) == set(locales)


def test_secrets_and_litter_stay_behind(caplog):
    caplog.set_level(logging.INFO)
    for name in [".git/config", ".env", "a/.env.local", "~$a.docx", ".~lock.a.odt#", ".a.md.swp"]:
        write(f"in/{name}")
    write("in/a.txt.~1~")
    write("in/a.txt.br", b"\x0b\0\x80Hello.\x03")
    translate({"a.txt": "Hello."})
    assert set(contents("out")) == {"a.txt"}
    assert "may be private: .env, .git, a/.env.local." in caplog.text


def test_packed_files_stay_packed():
    packed = gzip.compress(b"Packed.\n")
    assert translate({"a.txt.gz": packed, "a.txt": "Plain.", "a.css.gz": packed}) == {
        "a.txt",
        "a.txt.gz",
    }
    assert gzip.decompress(Path("out/a.txt.gz").read_bytes()) == b"PACKED.\n"


def test_links_modes_and_empty_folders_are_mirrored():
    write("in/run.sh").chmod(0o700)
    Path("in/empty").mkdir(0o700)
    links = {"home.md": Path("in/a.md").absolute(), "loop": ".", "b.md": write("b.md").absolute()}
    for name, target in (links | {"key.js": write("secret").absolute(), "gone": "none"}).items():
        Path("in", name).symlink_to(target)
    for _ in range(2):
        translate({"a.md": "Hello."})
    found = {x.name: str(x.readlink()) for x in Path("out").iterdir() if x.is_symlink()}
    secret = str(Path("secret").resolve())
    assert found == {"home.md": "a.md", "loop": ".", "key.js": secret, "gone": "none"}
    assert Path("out/b.md").read_text() == "HELLO.\n"
    assert mode_of("out/run.sh") == mode_of("out/empty") == 0o700


def test_nothing_is_written_through_a_link_in_the_output():
    write("out/other.txt", "Mine.")
    Path("out/a.txt").symlink_to("other.txt")
    translate({"a.txt": "Hello."})
    assert contents("out") == {"a.txt": "HELLO.\n", "a.txt.~1~": "Mine.", "other.txt": "Mine."}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": ("*.md",)}, "a.md docs/b.md docs/old/c.md"),
        ({"include": ("./docs/*",), "exclude": ("old",)}, "docs/b.md"),
        ({"exclude": ("docs/**", "a.*")}, "e.txt"),
        ({"include": ("LICENSE", "docs/*.json")}, "LICENSE docs/d.json"),
        ({"include": ("*.css",), "input_format": "text"}, "docs/f.css"),
        ({"include": ("docs",), "input_format": "lines"}, "docs/b.md docs/old/c.md docs/d.json"),
    ],
)
def test_globs_choose_what_is_translated(options, expected):
    names = ["a.md", "docs/b.md", "docs/old/c.md", "e.txt", "docs/f.css", "LICENSE"]
    files = dict.fromkeys(names, "Hello.\n") | {"docs/d.json": '["Hello."]'}
    assert translate(files, **options) == set(expected.split())


def test_an_include_that_finds_nothing_is_refused():
    write("in/a.css")
    with pytest.raises(UserError, match="matches no document"):
        translate_with("in", "out", never, FileOptions(include=("*.css",)))


def test_a_translation_into_the_parent_folder_keeps_what_was_there():
    for name in ["docs/en/a.md", "docs/en/a.css"]:
        write(name)
        write(name.replace("en/", ""), "Mine.")
    translate_with("docs/en", "docs", shout, FileOptions())
    assert Path("docs/a.md.~1~").read_text() == Path("docs/a.css.~1~").read_text() == "Mine."
