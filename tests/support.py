"""Small models and text that the tests share."""

import dataclasses
import functools
import random

import keras
import numpy as np

from docmt_tf.config import ModelConfig
from docmt_tf.data.vocabulary_training import train_vocabulary
from docmt_tf.models.stored_model import create_model
from docmt_tf.models.weights import named_variables

WORDS = ("lamp", "table", "old", "new", "it", "is", "the", "a", "red", "we", "buy", "see")
SIZES = {
    "width": 16,
    "encoder_layers": 1,
    "decoder_layers": 2,
    "heads": 2,
    "feed_forward_width": 32,
    "attention_width": 8,
    "tie_embeddings": "inputs",  # Tied, a random model only repeats its last token.
    "beam_size": 3,
    "block_size": 4,
}

# One of each way in which a system can differ from the others.
MECHANISMS = {
    "sentence": {},
    "force": {"source_prev": 1, "source_next": 1, "target_prev": 1, "aligned_attention": True},
    "generate": {
        "source_prev": 2,
        "target_prev": 1,
        "target_context": "generate",
        "sentence_positions": True,
    },
    "carry": {
        "context": "carry",
        "source_prev": 3,
        "source_next": 1,
        "target_prev": 3,
        "carry_tokens": 12,
    },
    "bilstm-concat": {"architecture": "bilstm", "source_prev": 1, "target_prev": 1},
    "multi-source": {"architecture": "bilstm", "context": "multi_source", "source_prev": 1},
    "hierarchical": {"architecture": "gru", "context": "hierarchical", "source_prev": 3},
    "gru-memory-context": {"architecture": "gru", "context": "memory", "max_passes": 3},
    "gru-memory-output": {
        "architecture": "gru",
        "context": "memory",
        "memory_to": "output",
        "mean_cells": True,
    },
    "window-and-memory": {"context": "memory", "source_prev": 1, "target_prev": 1},
}
# Those, and what differs only in decoding.
SYSTEMS = MECHANISMS | {"joined": {"joined_context": True, "beam_size": 2}}


def random_sentence(generator):
    return " ".join(generator.choices(WORDS, k=generator.randint(1, 6))) + "."


def random_documents(count, seed=0, longest=7):
    generator = random.Random(seed)
    return [
        [random_sentence(generator) for _ in range(generator.randint(1, longest))]
        for _ in range(count)
    ]


@functools.cache
def small_vocabulary():
    sentences = [sentence for document in random_documents(100) for sentence in document]
    return train_vocabulary(lambda: [*sentences, "XQ0123456789, H'!?"], 80, "bpe")


def random_model(vocabulary=None, layout=(), **settings):
    """An untrained model in which no weight is zero, so that every part has an effect."""
    keras.utils.set_random_seed(0)
    config = ModelConfig().updated({**SIZES, **settings})
    config = dataclasses.replace(
        config, network=dataclasses.replace(config.network, **dict(layout))
    )
    model = create_model(config, vocabulary or small_vocabulary())
    generator = np.random.default_rng(0)
    for variable in named_variables(model).values():
        variable.assign_add(generator.normal(0, 0.3, variable.shape).astype(np.float32))
    # A likely end, so that translations differ in length.
    model.output_bias.assign(3.0 * (np.arange(len(model.vocabulary)) == model.vocabulary.end_id))
    return model
