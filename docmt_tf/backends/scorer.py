"""The log-probability of given translations, in their context."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf import limits
from docmt_tf.backends.backend import in_calls
from docmt_tf.backends.workers import on_workers, optimizing
from docmt_tf.config import SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.batching import map_over_documents
from docmt_tf.data.nests import take
from docmt_tf.data.vocabulary import normalize
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences, Window, build_windows
from docmt_tf.devices import advising_on_memory
from docmt_tf.documents import Document, Passage, aligned_documents, checked_passages
from docmt_tf.errors import UserError
from docmt_tf.models.context.carry import Carried, carried_in
from docmt_tf.models.forcing import last_states, log_probabilities
from docmt_tf.models.joined import joined_log_probabilities
from docmt_tf.models.outputs import Memory
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.trees import tree_log_probabilities
from docmt_tf.progress import progress_bar
from docmt_tf.runtime import refuse_forked_process
from docmt_tf.search.document_decoder import DocumentDecoder, context_reach
from docmt_tf.search.review import Review
from docmt_tf.search.schedule import blocks_of, in_blocks
from docmt_tf.text.checks.checker import Checker
from docmt_tf.text.protection import protect
from docmt_tf.text.sources import source_ids, with_plain_marks
from docmt_tf.text.terms import without_marks

_MAX_TOKENS = 4 * limits.MAX_SENTENCE_TOKENS
# A tree's attention grows with the square of its size.
_CANDIDATES_A_TREE, _CHARACTERS_A_TREE = 8, 1000
_CHAINED = 24  # Sentences at a time. They are not sorted by length, so more would add padding.

_Candidate = tuple[int, str]  # A sentence's position, and a translation of it.


class _Request(NamedTuple):
    """A document, and the candidates to score at some of its positions."""

    source: Sequence[str]
    target: Sequence[str | None]  # None where there is no reference
    candidates: Sequence[_Candidate]


class Scorer:
    """A score is the summed log-probability of a sentence's own tokens and the end token."""

    def __init__(self, model: TranslationModel, config: SearchConfig, workers: int = 1) -> None:
        self._model, self._workers = model, workers
        self._decoder = DocumentDecoder(model, config)
        self._repairs, self._batch_size = config.repair, config.decode_batch_size
        self._reach = context_reach(config)
        self._context, self._joins = config.window(model.config.context), config.joins
        self._needs_targets = bool(min(self._context.target_prev, self._reach))
        self._reads_memory = config.reads_memory(model.config.context)
        self._block_size = config.block_size if config.chains(model.config.context) else 0
        self._needs_drafts = model.revises and config.use_context
        sentences, mask = SENTENCES_SPEC, tf.TensorSpec([None], tf.bool)
        vector, table = sentences.place, tf.TensorSpec([None] * 3, tf.int32)
        self._translate_gaps = tf.function(self._fill_gaps, [sentences, mask], autograph=False)
        self._score = tf.function(
            self._score_ids, [sentences, mask, vector, table], autograph=False
        )

    def documents(self, documents: Iterable[Document]) -> list[list[float]]:
        """Scores each target sentence, given the reference context."""
        return self._run(
            [
                _Request(d.source, d.target, list(enumerate(d.target)))
                for d in aligned_documents(documents)
            ]
        )

    def passages(self, passages: Iterable[Passage]) -> list[list[float]]:
        """Scores each passage's candidates."""
        return self._run([_passage_request(passage) for passage in checked_passages(passages)])

    def _run(self, requests: Sequence[_Request]) -> list[list[float]]:
        refuse_forked_process()
        groups = list(in_calls(requests, lambda request: len(request.source)))
        scores = []
        with (
            progress_bar(sum(len(r.candidates) for r in requests), "Scoring", "sentence") as bar,
            advising_on_memory("Lower --decode_batch_size."),
            optimizing(not self._model.int8),
        ):
            for found in on_workers(self._run_on_device, groups, self._workers):
                scores += found
                bar.update(sum(map(len, found)))
        return scores

    def _run_on_device(self, requests: Sequence[_Request]) -> list[list[float]]:
        with self._model.on_its_device():
            return self._run_group(requests)

    def _run_group(self, requests: Sequence[_Request]) -> list[list[float]]:
        sizes = [len(request.source) for request in requests]
        if self._reads_memory:
            limits.check_memory_size(max(sizes))
        starts = itertools.accumulate(sizes, initial=0)
        wanted = [
            [(start + position, text) for position, text in request.candidates]
            for start, request in zip(starts, requests, strict=False)
        ]
        # Equal candidates are scored once, so that they tie exactly.
        distinct = list(dict.fromkeys(itertools.chain(*wanted)))
        if not distinct:
            return [[] for _ in requests]
        targets = [text for request in requests for text in request.target]
        vocabulary = self._model.vocabulary
        sources = (text for request in requests for text in request.source)
        plain = without_marks(with_plain_marks(sources, vocabulary.source))
        source = source_ids(vocabulary, plain, tf.fill([len(targets)], padded.PAD))
        sentences = Sentences(
            source=_checked(source.to_tensor(padded.PAD)),
            target=_checked(vocabulary.target(_texts([text or "" for text in targets]))),
            document=tf.constant(np.repeat(np.arange(len(sizes)), sizes), tf.int32),
            place=tf.range(len(targets)),
        )
        known = np.array([text is not None for text in targets])
        last_row = np.repeat([max((row for row, _ in w), default=0) for w in wanted], sizes)
        gaps = ~known & (np.arange(len(targets)) < last_row)
        if self._needs_targets and gaps.any():
            sentences = self._translate_gaps(sentences, gaps)
        scores = self._score_trees(sentences, known, distinct)
        return [[scores[key] for key in keys] for keys in wanted]

    def _score_trees(
        self, sentences: Sentences, known: np.ndarray, candidates: Sequence[_Candidate]
    ) -> dict[_Candidate, float]:
        trees = list(_in_trees(candidates, _CANDIDATES_A_TREE if self._model.decodes_trees else 1))
        width = max(map(len, trees))
        # A repeated candidate adds nothing to its tree.
        filled = [x for tree in trees for x in itertools.islice(itertools.cycle(tree), width)]
        rows, texts = zip(*filled, strict=True)
        ids = _checked(self._model.vocabulary.target(_texts(texts)))
        ids = tf.reshape(ids, [len(trees), width, ids.shape[1]])
        scores = self._score(sentences, known, tf.constant(rows[::width]), ids)
        return dict(zip(filled, scores.numpy().ravel().tolist(), strict=True))

    def _fill_gaps(self, sentences: Sentences, gaps: tf.Tensor) -> Sentences:
        review = self._review(sentences) if self._repairs else None
        found = self._decoder(sentences, gaps, sentences.document, review).hypotheses
        written = padded.keep(self._model.vocabulary.retokenize(found.tokens[:, 0]), gaps[:, None])
        return sentences._replace(target=padded.pack(tf.concat([sentences.target, written], 1)))

    def _review(self, sentences: Sentences) -> Review:
        """Scored text has no stand-ins, so one empty line serves for all."""
        vocabulary, line = self._model.vocabulary, tf.zeros_like(sentences.place)
        nothing = protect(tf.constant([""]), frozenset())
        checker = Checker(self._model.config.language_pair, vocabulary, nothing)
        sources = vocabulary.decode(sentences.source)
        return Review.of(checker, self._model, sources, line, line < 0, form=line)

    def _score_ids(
        self, sentences: Sentences, known: tf.Tensor, rows: tf.Tensor, candidates: tf.Tensor
    ) -> tf.Tensor:
        """The candidates [R, K, L] of the sentences at `rows` [R], to [R, K]."""
        if self._block_size:
            return self._score_in_chains(sentences, rows, candidates)
        memory = self._decoder.remember(sentences)
        if memory is not None and self._needs_drafts:
            memory = self._with_targets(memory, sentences, known)
        model, windows = self._model, self._windows(sentences, rows, candidates[:, 0])
        if self._joins:
            return joined_log_probabilities(model, windows, candidates)
        if model.decodes_trees:
            return tree_log_probabilities(model, windows, candidates, memory, most=self._batch_size)
        return log_probabilities(model, windows, memory, self._batch_size)[:, None]

    def _score_in_chains(
        self, sentences: Sentences, rows: tf.Tensor, candidates: tf.Tensor
    ) -> tf.Tensor:
        """The chains are the blocks that `translate` makes. The `rows` ascend."""
        wanted = tf.math.bincount(rows, minlength=tf.size(sentences.place)) > 0
        block = blocks_of(sentences.document, self._block_size)
        schedule = in_blocks(sentences, wanted, block, self._context)
        needed, copies = schedule.needed_rows(), schedule.sentences
        places = tf.searchsorted(needed, tf.gather(schedule.results, rows))

        def score(some: tf.Tensor) -> tf.Tensor:
            at = tf.gather(needed, some)
            chain = self._windows(copies, at, tf.gather(copies.target, at))
            first, end = tf.unstack(tf.searchsorted(places, [some[0], some[-1] + 1]), 2)
            windows = take(chain._replace(place=some - some[0]), places[first:end] - some[0])
            memory = Carried(carried_in(self._model, chain))
            return tree_log_probabilities(
                self._model, windows, candidates[first:end], memory, most=self._batch_size
            )

        nothing = tf.zeros([0, tf.shape(candidates)[1]])
        return map_over_documents(score, tf.gather(copies.document, needed), nothing, _CHAINED)

    def _with_targets(self, memory: Memory, sentences: Sentences, known: tf.Tensor) -> Memory:
        """Cells from the references where there are any, and queries from drafts.

        A reference is read with drafts as its context, so that no cell but a sentence's own,
        which it never reads, has seen its translation.
        """
        drafts = self._decoder.draft(sentences, memory)
        drafted = sentences._replace(target=self._model.vocabulary.retokenize(drafts.tokens[:, 0]))
        window = self._windows(drafted, sentences.place, sentences.target)
        references = last_states(self._model, window, memory)
        draft_cells = tf.ensure_shape(drafts.state[:, 0], memory.target.shape)
        cells = tf.where(known[:, None], references, draft_cells)
        return memory._replace(target=cells, draft=draft_cells)

    def _windows(self, sentences: Sentences, rows: tf.Tensor, targets: tf.Tensor) -> Window:
        window = build_windows(sentences, rows, self._context, self._reach, self._reach)
        return window._replace(target=targets)


def _in_trees(candidates: Sequence[_Candidate], most: int) -> Iterator[list[_Candidate]]:
    """Those of one sentence go together. In alphabetical order, neighbours begin most alike."""
    for _, own in itertools.groupby(sorted(candidates), key=lambda candidate: candidate[0]):
        for some in in_calls(own, lambda candidate: len(candidate[1]), _CHARACTERS_A_TREE):
            yield from in_calls(some, lambda _: 1, most)


def _passage_request(passage: Passage) -> _Request:
    """The two histories are aligned at their ends."""
    given = passage.target_before or ()
    before = max(len(passage.source_before), len(given))
    source = [""] * (before - len(passage.source_before)) + [*passage.source_before]
    target = [None] * (before - len(given)) + [*given]
    return _Request(
        source=[*source, passage.source, *passage.source_after],
        target=[*target, *[None] * (1 + len(passage.source_after))],
        candidates=[(before, candidate) for candidate in passage.candidates],
    )


def _texts(sentences: Sequence[str]) -> tf.Tensor:
    return normalize(tf.constant(sentences, tf.string))


def _checked(ids: tf.Tensor) -> tf.Tensor:
    if ids.shape[1] > _MAX_TOKENS:
        raise UserError(
            f"A sentence has {ids.shape[1]:,} tokens; at most {_MAX_TOKENS:,} can be scored."
        )
    return ids
