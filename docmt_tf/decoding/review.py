"""What a pass needs to know of its sentences' text: which hypotheses to doubt, and what to hide."""

import dataclasses

import tensorflow as tf

from docmt_tf.data.nests import pick
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.decoding.beam_search import Hypotheses
from docmt_tf.decoding.checks.checker import Checker, cost_of
from docmt_tf.decoding.checks.repetition import has_begun_to_loop, token_repeats
from docmt_tf.decoding.rewriting.casing import is_heading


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

    @classmethod
    def of(
        cls,
        checker: Checker,
        vocabulary: Vocabulary,
        sources: tf.Tensor,
        line: tf.Tensor,
        is_unfit: tf.Tensor,
    ) -> "Review":
        repeats = token_repeats(vocabulary.source.ragged(sources))
        return cls(checker, vocabulary, sources, line, is_unfit, is_heading(sources), repeats)

    def has_begun_to_loop(self, places: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
        return has_begun_to_loop(tokens, tf.gather(self.repeats, places))

    def reranked(self, places: tf.Tensor, found: Hypotheses) -> tuple[Hypotheses, tf.Tensor]:
        """Each problem lowers a rank. Also says whether each best hypothesis is still doubtful."""
        places = tf.reshape(tf.broadcast_to(places[:, None], tf.shape(found.rank)), [-1])
        texts = tf.reshape(self.vocabulary.decode(found.tokens), [-1])
        problems = self.checker(
            tf.gather(self.sources, places), texts, tf.gather(self.line, places)
        )
        costs = tf.reshape(cost_of(problems), tf.shape(found.rank))
        # The state is a target memory's cell, and so context too.
        state = tf.where(costs[:, :, None] > 0, 0.0, found.state)
        found = found._replace(rank=found.rank - costs, state=state)
        found, costs = pick((found, costs), tf.math.top_k(found.rank, tf.shape(costs)[1]).indices)
        return found, costs[:, 0] > 0
