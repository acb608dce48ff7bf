"""Settles a document's form of address, by what the model writes when it is left to itself."""

import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.data import address, padded
from docmt_tf.data.nests import any_sizes
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.decoding.attempts import Attempts, Outcome, Task
from docmt_tf.decoding.request import RowOptions
from docmt_tf.languages import base_language


def with_settled_form(
    attempts: Attempts,
    task: Task,
    owner: tf.Tensor,  # [M], each sentence's row of `asked`
    asked: RowOptions,
    config: ModelConfig,
    vocabulary: Vocabulary,
) -> tuple[Outcome, tf.Tensor]:
    """The translations, and each row's votes for formal less those for informal.

    The sentences that address someone are first translated alone, and each is a vote. So the votes
    of a document's sections add up. The rounds are a loop, so the graph holds the decoder once.
    """
    is_polled, only_polled = (tf.gather(x, owner) for x in (asked.is_polled, asked.is_only_polled))
    is_polled &= task.control == padded.PAD
    may_vote = task.wanted & is_polled
    if base_language(config.source_language) == "en":
        may_vote &= tf.strings.regex_full_match(task.source, address.YOU)

    def translate(is_poll: tf.Tensor, votes: tf.Tensor, _: tf.Tensor, __: Outcome) -> tuple:
        form = tf.where(tf.gather(votes, owner) >= 0, 1, -1)  # A tie is formal, which offends less.
        is_settled = is_polled & ~is_poll
        outcome = attempts(
            task._replace(
                wanted=tf.where(is_poll, may_vote, task.wanted & ~only_polled),
                document=tf.where(is_poll, tf.range(tf.size(owner)), task.document),
                control=tf.where(is_settled, address.control_of(form, vocabulary), task.control),
                form=tf.where(is_settled, form, task.form),
            )
        )
        cast = address.form_of(task.source, outcome.texts[:, 0], config.language_pair)
        counted = tf.math.unsorted_segment_sum(cast, owner, tf.size(votes))
        return tf.constant(False), tf.where(is_poll, counted, votes), is_poll, outcome

    loop = (
        tf.reduce_any(may_vote),
        tf.zeros_like(asked.form),
        tf.constant(True),
        attempts.nothing(tf.size(owner)),
    )
    _, votes, _, outcome = tf.while_loop(
        lambda _, __, goes_on, ___: goes_on, translate, loop, any_sizes(loop)
    )
    return outcome, votes
