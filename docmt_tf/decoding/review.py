"""What a pass needs to know of its sentences' text: which hypotheses to doubt, and what to hide."""

import dataclasses

import tensorflow as tf

from docmt_tf.data.nests import pick, take
from docmt_tf.data.terms import without_marks
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.decoding.beam_search import Hypotheses
from docmt_tf.decoding.checks.checker import Checker, cost_of
from docmt_tf.decoding.checks.repetition import has_begun_to_loop, token_repeats
from docmt_tf.decoding.constraints import term_tokens
from docmt_tf.decoding.rewriting.casing import is_heading
from docmt_tf.documents.document import Problem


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

    @classmethod
    def of(
        cls,
        checker: Checker,
        vocabulary: Vocabulary,
        sources: tf.Tensor,
        line: tf.Tensor,
        is_unfit: tf.Tensor,
        form: tf.Tensor | None = None,
    ) -> "Review":
        plain = without_marks(sources)
        return cls(
            checker,
            vocabulary,
            sources,
            line,
            is_unfit,
            goes_alone=is_heading(plain),
            repeats=token_repeats(vocabulary.source.ragged(plain)),
            form=tf.zeros_like(line) if form is None else form,
            terms=term_tokens(sources, vocabulary),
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
