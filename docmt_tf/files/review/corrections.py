"""A second run keeps what stands in the output for all that has not changed in the source.

A record of hashes says which piece of the last output came from which piece of the source. The
output is read again as it is now, its pieces are matched with those, and their text is kept.
"""

import itertools
import json
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docmt_tf.documents import Translated, Translation
from docmt_tf.errors import UserError
from docmt_tf.files.layout import Kept, Layout, Piece
from docmt_tf.files.review.likeness import Print, counterparts, digest_of, equal_ones
from docmt_tf.languages.sentences import divided
from docmt_tf.limits import MAX_ARCHIVE_BYTES
from docmt_tf.storage.disk_cache import Cache, entry_name
from docmt_tf.storage.locations import default_cache_dir
from docmt_tf.storage.output_file import real_path
from docmt_tf.storage.text_file import open_input

_log = logging.getLogger(__name__)


class _Unit(NamedTuple):
    """Pieces that share sentences, such as the cues of one. They stand or fall together."""

    pieces: list[int]
    sentences: list[int]
    digest: str  # Of their source.


class _Record(NamedTuple):
    settings: str | None  # All that decided the model's translations.
    prints: list[Print]  # Of the output's pieces.
    units: list[str]  # The digests.
    outputs: list[list[int]]  # For each unit, its pieces in the output.
    # For each unit, its sentences' problems and confidence; None if a person has edited it.
    verdicts: list[list[tuple[list[str], float | None]] | None]


class Corrections:
    """What is not edited is kept too, unless the settings or the sentence before have changed."""

    def __init__(self, layout: Layout, output: str, language: str | None, settings: str | None):
        self._layout, self._output, self._settings = layout, output, settings
        self._cache = Cache(default_cache_dir() / "outputs")
        self._name = entry_name(os.fsencode(real_path(output)) + f"\0{language}".encode())
        self._sentences = list(itertools.chain(*layout.documents))
        self._units = list(_units(layout.all_pieces()))
        self.translations: dict[int, Translation] = {}  # By sentence.
        self.kept: list[Kept] = []
        self._edited: set[int] = set()  # Units.
        self._kept_units = self._lost = 0
        if (record := self._record()) and (old := self._old_output()):
            self._carry_over(record, old)

    @property
    def documents(self) -> list[list[str]]:
        """The layout's, in which what is kept is `Translated`."""
        numbers, known = itertools.count(), self.translations
        return [
            [
                Translated(x, known[at].text) if at in known else x
                for x, at in zip(own, numbers, strict=False)
            ]
            for own in self._layout.documents
        ]

    def remember(self, output: Layout, translations: Sequence[Translation]) -> None:
        """After the file is written: `output` is that, read again."""
        pieces, own = output.all_pieces(), self._layout.all_pieces()
        prints = list(map(_print, pieces))
        extra = {kept.first: kept.pieces - (kept.last - kept.first + 1) for kept in self.kept}
        firsts = list(
            itertools.accumulate((1 + extra.get(at, 0) for at in range(len(own))), initial=0)
        )
        if firsts[-1] == len(pieces):
            places = [list(range(*pair)) for pair in itertools.pairwise(firsts)]
        else:  # Its reader tells text from the rest by the words, and those have changed.
            texts = (" ".join(translations[at].text for at in piece.sentences) for piece in own)
            found = counterparts([Print.of(text, text) for text in texts], prints)
            places = [[found[at]] if at in found else [] for at in range(len(own))]
        record = _Record(self._settings, prints, [], [], [])
        for number, unit in enumerate(self._units):
            verdicts = [
                (list(translations[at].problems), translations[at].confidence)
                for at in unit.sentences
            ]
            record.units.append(unit.digest)
            record.outputs.append([place for at in unit.pieces for place in places[at]])
            record.verdicts.append(None if number in self._edited else verdicts)
        self._cache.write(self._name, json.dumps(record).encode())
        self._report()

    def _report(self) -> None:
        if self._kept_units:
            message = "%s: kept %d of %d passages, %d of them with corrections."
            _log.info(message, self._output, self._kept_units, len(self._units), len(self._edited))
        if self._lost:
            message = "%s: %d edit(s) have no place in the new text, and are only in the backup."
            _log.warning(message, self._output, self._lost)

    def _record(self) -> _Record | None:
        if not (content := self._cache.read(self._name)):
            return None
        record = _Record(*json.loads(content))
        return record._replace(prints=[Print(*pair) for pair in record.prints])

    def _old_output(self) -> Layout | None:
        path = Path(self._output)
        if not (self._layout.reread and path.is_file()):
            return None
        try:
            with open_input(path) as stream:
                return self._layout.reread(stream.read(MAX_ARCHIVE_BYTES))
        except UserError as error:
            _log.warning("Nothing of %s is kept, as it cannot be read. %s", self._output, error)
            return None

    def _carry_over(self, record: _Record, old: Layout) -> None:
        theirs, sentences = old.all_pieces(), list(itertools.chain(*old.documents))
        prints = list(map(_print, theirs))
        now = _with_additions(counterparts(record.prints, prints), theirs)
        earlier = equal_ones(record.units, [unit.digest for unit in self._units])
        is_same_model = bool(self._settings) and self._settings == record.settings
        written = {x.digest for x in record.prints}
        edits = {at for at, own in enumerate(prints) if own.digest not in written}
        for number, before in sorted(earlier.items()):
            unit, outputs, verdicts = (
                self._units[number],
                record.outputs[before],
                record.verdicts[before],
            )
            places = [at for place in outputs for at in now.get(place, ())]
            as_written = [prints[at].digest for at in places] == [
                record.prints[at].digest for at in outputs
            ]
            is_edited = verdicts is None or not as_written
            has_same_context = earlier.get(number - 1, -1) == before - 1 and (
                number - 1 in earlier or not number
            )
            is_whole = outputs and all(place in now for place in outputs)
            if not (places and (is_edited or (is_whole and is_same_model and has_same_context))):
                continue
            pieces = [theirs[at] for at in places]
            numbers = dict.fromkeys(at for piece in pieces for at in piece.sentences)
            self._keep(
                unit, pieces, [sentences[at] for at in numbers], None if is_edited else verdicts
            )
            self._kept_units += 1
            self._edited |= {number} if is_edited else set()
            edits -= set(places)
        self._lost = len(edits)

    def _keep(
        self,
        unit: _Unit,
        pieces: Sequence[Piece],
        targets: list[str],
        verdicts: Sequence[tuple[list[str], float | None]] | None,
    ) -> None:
        if len(targets) != len(unit.sentences):
            targets = divided(" ".join(targets), [self._sentences[at] for at in unit.sentences])
        for index, (at, target) in enumerate(zip(unit.sentences, targets, strict=True)):
            problems, confidence = verdicts[index] if verdicts else ((), 1.0)
            self.translations[at] = Translation(
                target, tuple(problems), confidence, (), not verdicts
            )
        if len(pieces) == len(unit.pieces):
            self.kept += [Kept(at, at, x.raw, 1) for at, x in zip(unit.pieces, pieces, strict=True)]
        elif unit.pieces[-1] - unit.pieces[0] < len(unit.pieces):
            # A person has divided or joined them, so what stands between them comes along.
            (text, first), (_, last) = pieces[0].place(), pieces[-1].place()
            raw = text[first.start : last.stop]
            self.kept.append(Kept(unit.pieces[0], unit.pieces[-1], raw, len(pieces)))


def _print(piece: Piece) -> Print:
    return Print.of(piece.raw, piece.text)


def _units(pieces: Sequence[Piece]) -> Iterator[_Unit]:
    """In the order of their sentences."""
    groups: list[tuple[list[int], set[int], int]] = []  # With the last of their sentences.
    worded = (at for at, piece in enumerate(pieces) if piece.sentences)
    for at in sorted(worded, key=lambda at: min(pieces[at].sentences)):
        own = pieces[at].sentences
        if not groups or min(own) > groups[-1][2]:
            groups.append(([], set(), -1))
        members, sentences, last = groups.pop()
        members.append(at)
        sentences.update(own)
        groups.append((members, sentences, max(last, *own)))
    for members, sentences, _ in groups:
        members.sort()
        yield _Unit(members, sorted(sentences), digest_of(*(pieces[at].raw for at in members)))


def _with_additions(now: dict[int, int], pieces: Sequence[Piece]) -> dict[int, list[int]]:
    """A new piece that only continues its neighbour goes with that: a paragraph cut in two."""
    owners = {at: place for place, at in now.items()}
    places = {place: [at] for place, at in now.items()}
    for at in range(1, len(pieces)):
        if at not in owners and at - 1 in owners and pieces[at].continues(pieces[at - 1]):
            owners[at] = owners[at - 1]
            places[owners[at]].append(at)
    for at in reversed(range(len(pieces) - 1)):
        if at not in owners and at + 1 in owners and pieces[at + 1].continues(pieces[at]):
            owners[at] = owners[at + 1]
            places[owners[at]].insert(0, at)
    return places
