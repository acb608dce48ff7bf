"""Judges a pass's hypotheses by their text, and hands their form of address on."""

import dataclasses

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import pick, take
from docmt_tf.data.vocabulary import Vocabulary, control_piece
from docmt_tf.data.windows import Window
from docmt_tf.documents import Problem
from docmt_tf.languages.record import source_language_of
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.search.beam_search import Hypotheses
from docmt_tf.search.constraints import term_tokens
from docmt_tf.text import address
from docmt_tf.text.checks.checker import Checker, cost_of
from docmt_tf.text.checks.repetition import has_begun_to_loop, token_repeats
from docmt_tf.text.rewriting.casing import is_heading
from docmt_tf.text.terms import without_marks


@dataclasses.dataclass(frozen=True)
class Review:
    """The tensors are [N], by the sentences' `place`."""

    checker: Checker
    vocabulary: Vocabulary
    sources: tf.Tensor
    line: tf.Tensor
    is_unfit: tf.Tensor  # Its given target must not be shown as context.
    goes_alone: tf.Tensor  # Context would only lead the model to write more.
    repeats: tf.Tensor
    form: tf.Tensor  # Of address, that it must have.
    terms: tf.Tensor  # [N, C, M]
    stops_blocks: bool  # At a doubtful sentence, which the caller is to repair.

    @classmethod
    def of(
        cls,
        checker: Checker,
        model: TranslationModel,
        sources: tf.Tensor,
        line: tf.Tensor,
        is_unfit: tf.Tensor,
        form: tf.Tensor,
        stops_blocks: bool = False,
    ) -> "Review":
        plain, vocabulary = without_marks(sources), model.vocabulary
        return cls(
            checker,
            vocabulary,
            sources,
            line,
            is_unfit,
            goes_alone=is_heading(plain, source_language_of(model.config.source_language)),
            repeats=token_repeats(vocabulary.source.ragged(plain)),
            form=form,
            terms=term_tokens(sources, vocabulary),
            stops_blocks=stops_blocks,
        )

    def has_begun_to_loop(self, places: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
        return has_begun_to_loop(tokens, tf.gather(self.repeats, places))

    def reranked(self, places: tf.Tensor, found: Hypotheses) -> tuple[Hypotheses, tf.Tensor]:
        """Each problem lowers a rank. Also gives those of each best hypothesis [B, kinds]."""
        shape = tf.shape(found.rank)
        places = tf.reshape(tf.broadcast_to(places[:, None], shape), [-1])
        texts = tf.reshape(self.vocabulary.decode(found.tokens), [-1])
        sources, line, form = take((self.sources, self.line, self.form), places)
        problems = self.checker(sources, texts, line, form)
        problems = tf.reshape(problems, [shape[0], shape[1], len(Problem)])
        costs = cost_of(problems)
        # The state is a target memory's cell, and so context too.
        state = tf.where(costs[:, :, None] > 0, 0.0, found.state)
        found = found._replace(rank=found.rank - costs, state=state)
        found, problems = pick((found, problems), tf.math.top_k(found.rank, shape[1]).indices)
        return found, problems[:, 0]


def control_after(
    model: TranslationModel,
    before: tf.Tensor,  # [B], each document's control so far, or padding
    sources: tf.Tensor,  # [B], as text
    tokens: tf.Tensor,  # [B, L], of their translations
    doubtful: tf.Tensor,  # [B]
) -> tf.Tensor:
    """A translation that is doubtful, or shows no form, changes nothing."""
    form = address.form_of(sources, model.vocabulary.decode(tokens), model.config.language_pair)
    control = address.control_of(tf.where(doubtful, 0, form), model.vocabulary)
    return tf.where(control == padded.PAD, before, control)


def with_control(model: TranslationModel, window: Window, control: tf.Tensor) -> Window:
    """Unless the sentence has one of its own."""
    ids = [model.vocabulary.ids[control_piece(name)] for name in model.config.controls]
    has_own = tf.reduce_any(window.source[:, :1] == ids, 1)
    opener = padded.keep(control, ~has_own)[:, None]
    return window._replace(source=padded.pack(tf.concat([opener, window.source], 1)))
