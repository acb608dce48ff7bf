"""Settles a document's form of address, by its given translations or by a poll of the model."""

import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.nests import any_sizes, choose
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.graph.attempts import Attempts, Outcome, Task
from docmt_tf.graph.row_options import RowOptions
from docmt_tf.languages.record import language_of
from docmt_tf.text import address

# A vote costs about as much as a sentence, and a long one holds up its whole batch.
_SENTENCES_PER_VOTE, _FEWEST_VOTES, _MOST_VOTES = 24, 5, 41
_SHORT_BYTES = 110
# Sentences alone come out informal in about 27% of a formal text, and 55% of an informal one.
# Formal offends less, so the informal votes must pass the middle by about one standard error.
_INFORMAL_SHARE, _DEVIATION = 0.4, 0.45


def with_shown_form(
    asked: RowOptions, form: tf.Tensor, applies: tf.Tensor, vocabulary: Vocabulary
) -> RowOptions:
    """A row without a control takes the `form` [D] that its earlier translations have, if any."""
    form, applies = tf.clip_by_value(form, -1, 1), applies & (asked.control == padded.PAD)
    return asked._replace(
        control=tf.where(applies, address.control_of(form, vocabulary), asked.control),
        form=tf.where(applies & asked.is_polled, form, asked.form),
    )


def with_settled_form(
    attempts: Attempts,
    task: Task,
    owner: tf.Tensor,  # [M], each sentence's row of `asked`
    is_label: tf.Tensor,  # [M]
    asked: RowOptions,
    config: ModelConfig,
    vocabulary: Vocabulary,
) -> tuple[Outcome, tf.Tensor]:
    """The translations, and each row's form: 1 formal, -1 informal.

    Some sentences that address someone are first translated alone, and each is a vote. The rounds
    are a loop, so the graph holds the decoder once.
    """
    rows = tf.size(asked.form)
    is_polled, only_polled = (tf.gather(x, owner) for x in (asked.is_polled, asked.is_only_polled))
    is_polled &= task.control == padded.PAD
    may_vote = task.wanted & is_polled & ~is_label & (task.listed[:, 0] == "")
    is_voter = _sample(task.source, may_vote, owner, rows, config)
    is_lone = tf.gather(ragged.count(task.source != "", owner, rows), owner) == 1

    def translate(is_poll: tf.Tensor, votes: tf.Tensor, _: tf.Tensor, polled: Outcome) -> tuple:
        form = tf.gather(_elected(votes, owner, rows), owner)
        is_settled, is_done = is_polled & ~is_poll, is_lone & (votes != 0)
        outcome = attempts(
            task._replace(
                wanted=tf.where(is_poll, is_voter, task.wanted & ~only_polled & ~is_done),
                document=tf.where(is_poll, tf.range(tf.size(owner)), task.document),
                control=tf.where(is_settled, address.control_of(form, vocabulary), task.control),
                form=tf.where(is_settled, form, task.form),
            )
        )
        cast = address.form_of(task.source, outcome.texts[:, 0], config.language_pair)
        votes = tf.where(is_poll & is_voter, cast, votes)
        return tf.constant(False), votes, is_poll, choose(is_done, polled, outcome)

    loop = (
        tf.reduce_any(is_voter),
        tf.zeros_like(owner),
        tf.constant(True),
        attempts.nothing(tf.size(owner)),
    )
    _, votes, _, outcome = tf.while_loop(
        lambda _, __, goes_on, ___: goes_on, translate, loop, any_sizes(loop)
    )
    return outcome, tf.where(asked.form == 0, _elected(votes, owner, rows), asked.form)


def _elected(votes: tf.Tensor, owner: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    informal, cast = (
        tf.cast(ragged.count(x, owner, rows), tf.float32) for x in (votes < 0, votes != 0)
    )
    return tf.where(informal > _INFORMAL_SHARE * cast + _DEVIATION * tf.pow(cast, 0.5), -1, 1)


def _sample(
    sources: tf.Tensor, may_vote: tf.Tensor, owner: tf.Tensor, rows: tf.Tensor, config: ModelConfig
) -> tf.Tensor:
    """Spread evenly over each row's sentences that address someone: the short ones, if any."""
    size = ragged.count(may_vote, owner, rows) // _SENTENCES_PER_VOTE
    size = tf.gather(tf.clip_by_value(size, _FEWEST_VOTES, _MOST_VOTES), owner)
    addressing = language_of(config.source_language).addressing
    plain = tf.strings.regex_replace(sources, addressing.formulas, "")
    may_vote &= tf.strings.regex_full_match(plain, addressing.someone)
    is_short = may_vote & (tf.strings.length(sources) <= _SHORT_BYTES)
    may_vote &= is_short | (tf.gather(ragged.count(is_short, owner, rows), owner) == 0)
    counts = ragged.count(may_vote, owner, rows)
    place = tf.cumsum(tf.cast(may_vote, tf.int32), exclusive=True)
    place -= tf.gather(tf.cumsum(counts, exclusive=True), owner)
    return may_vote & (place * size % tf.maximum(tf.gather(counts, owner), 1) < size)
