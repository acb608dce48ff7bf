import os
from collections.abc import Callable
from pathlib import Path

from protocol import serve


def load(pieces: str, onednn: bool) -> Callable:
    os.environ.update(TF_ENABLE_ONEDNN_OPTS=str(int(onednn)), TF_CPP_MIN_LOG_LEVEL="3")
    import opennmt
    import tensorflow as tf

    vocabulary = Path(pieces, "vocabulary")
    vocabulary.write_text("<blank>\n<s>\n</s>\n" + Path(pieces, "ids").read_text())
    model = opennmt.models.Transformer(
        num_layers=3,
        num_units=256,
        num_heads=4,
        ffn_inner_dim=1024,
        share_embeddings=opennmt.models.EmbeddingsSharingLevel.ALL,
        source_inputter=opennmt.inputters.WordEmbedder(256),
        target_inputter=opennmt.inputters.WordEmbedder(256),
    )
    model.initialize(
        {"source_vocabulary": str(vocabulary), "target_vocabulary": str(vocabulary)},
        params={"label_smoothing": 0.1, "average_loss_in_time": True},
    )
    dataset = model.examples_inputter.make_training_dataset(
        f"{pieces}/source",
        f"{pieces}/target",
        batch_size=3072,
        batch_type="tokens",
        length_bucket_width=1,
        shuffle_buffer_size=-1,
        maximum_features_length=100,
        maximum_labels_length=110,
    )
    optimizer, batches = tf.keras.optimizers.legacy.Adam(1e-4), iter(dataset)

    @tf.function(input_signature=dataset.element_spec)
    def step(source: dict, target: dict) -> tf.Tensor:
        model.train(source, target, optimizer)
        return tf.reduce_sum(target["length"])

    def train(steps: int) -> dict[str, float]:
        return {"tokens": sum(int(step(*next(batches))) for _ in range(steps))}

    train(2)
    return train


serve(load)
