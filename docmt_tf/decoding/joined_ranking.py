"""`--joined_context`: hypotheses that were searched alone, ranked after the pair before them."""

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import pick, put, take
from docmt_tf.data.windows import Window
from docmt_tf.decoding.beam_search import Hypotheses
from docmt_tf.models.joined import is_joined, joined_log_probabilities
from docmt_tf.models.translation_model import TranslationModel


def ranked_in_context(
    model: TranslationModel, window: Window, found: Hypotheses, length_penalty: float
) -> Hypotheses:
    rows = padded.indices(is_joined(window))
    tokens, rank, log_prob, _ = take(found, rows)
    tokens = tokens[:, :, : padded.longest(padded.lengths(tokens))]
    joined = joined_log_probabilities(model, take(window, rows), tokens)
    penalty = tf.cast(padded.lengths(tokens) + 1, tf.float32) ** length_penalty
    # All pay alike for going on after a finished sentence, which would favour the longest.
    gain = joined - log_prob
    rank += (gain - gain[:, :1]) / penalty
    rank, log_prob = put((found.rank, found.log_prob), rows, (rank, joined))
    found = found._replace(rank=rank, log_prob=log_prob)
    return pick(found, tf.math.top_k(rank, tf.shape(rank)[1]).indices)
