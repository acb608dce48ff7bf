"""Keeps links to headings working: a linked heading keeps the id that its old text gave it."""

import collections
import itertools
import unicodedata
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.formats.reader import Folder, Reading
from docmt_tf.files.kinds import format_of, suffix_of
from docmt_tf.files.markdown.events import Event, Page
from docmt_tf.files.source import Source
from docmt_tf.files.syntax.templates import SHORTCODE
from docmt_tf.storage.text_file import read_text

_WIKI_LINK = regex.compile(r"\[\[(?P<page>[^\[\]|#\n]*)#(?P<fragments>[^\[\]|\\\n]+)")
# After a link's text or label, or in the quotes of an attribute or a shortcode.
_LINK = regex.compile(
    r"""(?:\]\([ ]*<?|\]:[ ]*<?|(?:href|to|link)=["']|ref[ ]+")"""
    r"""(?P<page>[^\s#"'<>()\[\]:]*+|\{\{[^{}\n]*\}\}[\w./-]*+)#(?P<fragment>[^\s"'<>()\\{}&]+)"""
)
_OWN_ID = regex.compile(r"(?:\{:?|\{/\*|<!--|\[)(?:[^{}#\n]{0,99}[ ])?#(?P<id>[^\s{}\]\\]+)[^#(]*$")
_FOLDERS_PAGES = "index", "_index", "readme"


class Link(NamedTuple):
    page: str  # Its name alone, as a site's addresses need not follow its folders.
    fragment: str
    is_by_text: bool = False  # As a wiki link is, which no id can serve.


class Outline:
    """A page's headings, each known by its offset, and its links to headings."""

    def __init__(self, page: Page, name: str) -> None:
        self.name = _page_name(Path(name).absolute().as_posix())
        text = page.source.text
        self.links = {*_links(text, self.name)}
        # Whether it shows that its site knows `{#id}`, as Hugo does.
        self.takes_ids = bool(page.body_start and regex.search(SHORTCODE, text))
        self.repeating: set[int] = set()
        self.with_own_id: set[int] = set()
        self._by_id: dict[str, int] = {}
        self._by_letters: dict[str, int] = {}
        counts: collections.Counter[tuple[str, str]] = collections.Counter()
        for span, title in _headings(page):
            self._by_letters.setdefault(letters_of(title), span.start)
            if own := _OWN_ID.search(page.source[span]):
                self.with_own_id.add(span.start)
                self.takes_ids |= own[0].startswith("{#")
                self._by_id[own["id"]] = span.start
                continue
            for slug, joint in (_github_slug(title), "-"), (_mkdocs_slug(title), "_"):
                repeats = counts[slug, joint]
                counts[slug, joint] += 1
                self.repeating.update([span.start] if repeats else [])
                self._by_id.setdefault(f"{slug}{joint}{repeats}" if repeats else slug, span.start)

    def heading_of(self, link: Link) -> int | None:
        """Other generators differ from these in what they make of punctuation."""
        exact = None if link.is_by_text else self._by_id.get(link.fragment)
        return self._by_letters.get(letters_of(link.fragment)) if exact is None else exact

    @property
    def letters(self) -> set[str]:
        """Those of every fragment that leads here."""
        return {*self._by_letters, *map(letters_of, self._by_id)}


class _Site:
    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.takes_ids = any(outline.takes_ids for outline in outlines)
        known = {(outline.name, letters) for outline in outlines for letters in outline.letters}
        self._links: dict[tuple[str | None, str], set[Link]] = collections.defaultdict(set)
        for link in itertools.chain.from_iterable(outline.links for outline in outlines):
            letters = letters_of(link.fragment)
            # If not, the page has another address, or includes the one with the heading.
            if (link.page, letters) in known:
                self._links[link.page, letters].add(link)
            elif not link.is_by_text:
                self._links[None, letters].add(link._replace(page=""))

    def links_to(self, outline: Outline) -> Iterator[Link]:
        for key in itertools.product((outline.name, None), outline.letters):
            yield from self._links.get(key, ())


# A folder is read once for all its pages, and forgotten when they are done.
_SITES: weakref.WeakKeyDictionary[Folder, _Site] = weakref.WeakKeyDictionary()


class Anchors:
    def __init__(self, page: Page, reading: Reading) -> None:
        outline, site = Outline(page, reading.name), _site_of(reading)
        # A page without front matter may be a README, and GitHub would show `{#id}`.
        self._takes_ids = outline.takes_ids or (site.takes_ids and page.body_start > 0)
        self._ids: dict[int | None, set[str]] = collections.defaultdict(set)
        self.named_by_text: set[int | None] = set()  # These headings must stay as they are.
        # The number in their ids changes when an earlier heading does.
        self.repeating = outline.repeating
        own = (link for link in outline.links if link.page == outline.name)
        for link in (*own, *site.links_to(outline)):
            heading = outline.heading_of(link)
            if link.is_by_text:
                self.named_by_text.add(heading)
            elif heading not in outline.with_own_id:
                self._ids[heading].add(link.fragment)

    def suffix(self, heading: Event, line: str) -> str:
        """What to write after the heading's translation. `line` is its source."""
        ids = [x for x in sorted(self._ids.get(heading.span.start, ())) if f'id="{x}"' not in line]
        can_take_id = self._takes_ids and not line.rstrip().endswith(("}", "#", "</a>"))
        own = f" {{#{ids.pop()}}}" if ids and can_take_id else ""
        return "".join(f'<a id="{x}"></a>' for x in ids) + own


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _site_of(reading: Reading) -> _Site:
    if not reading.folder:
        return _Site([])
    if reading.folder not in _SITES:
        _SITES[reading.folder] = _Site([*_outlines(reading)])
    return _SITES[reading.folder]


def _outlines(reading: Reading) -> Iterator[Outline]:
    for path in reading.folder.documents if reading.folder else ():
        if format_of(path.name) in ("markdown", "mdx"):
            try:
                source = Source(read_text(path, reading.encoding).encode(), str(path), "utf-8")
            except UserError:  # It is reported when its turn comes.
                continue
            yield Outline(Page(source, suffix_of(path.name) == "mdx"), str(path))


def _links(text: str, own_name: str) -> Iterator[Link]:
    for found in _LINK.finditer(text):
        fragment = unquote(found["fragment"])
        if not regex.search(r"""[\s"<>{}&]""", fragment):
            yield Link(_page_name(unquote(found["page"])) if found["page"] else own_name, fragment)
    for found in _WIKI_LINK.finditer(text):
        for fragment in found["fragments"].split("#"):
            yield Link(_page_name(found["page"]) or own_name, fragment, is_by_text=True)


def _page_name(address: str) -> str:
    path = PurePosixPath(regex.sub(r"\.(?:md|mdx|markdown|html)$", "", address.casefold()))
    return path.parent.name if path.name in _FOLDERS_PAGES else path.name


def _headings(page: Page) -> Iterator[tuple[range, str]]:
    words: list[str] = []
    for kind, name, details, span in page.events:
        if name == "Heading":
            if kind == "End":
                yield span, "".join(words).strip()
            words = []
        elif kind in ("Text", "Code", "InlineMath"):
            words.append(details)
        elif kind == "Extension" and details.values is None:
            words.append(page.source[span])


def _github_slug(title: str) -> str:
    """Also that of Docusaurus and Hugo."""
    return regex.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def _mkdocs_slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return regex.sub(r"[-\s]+", "-", regex.sub(r"[^\w\s-]", "", plain).strip().lower())
