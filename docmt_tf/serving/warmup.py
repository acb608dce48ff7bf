"""Requests that TF Serving runs while it loads a version, so that no client pays for a first call.

A signature's first call optimises its graph, which takes seconds.
"""

from collections.abc import Iterable
from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

WARMUP_FILE = Path("assets.extra/tf_serving_warmup_requests")

_INPUTS = {
    "serving_default": {"documents": ["I bought a lamp.\nIt is old.", "Thank you."]},
    "with_options": {"documents": ["It is old."], "options": ["use_context=false"]},
    "next_sentence": {
        "source_before": ["I bought a lamp."],
        "target_before": [""],
        "source": ["It is old."],
        "source_after": [""],
    },
    "describe": {"rows": [""]},
}


def write_warmup_requests(export: Path, signatures: Iterable[str]) -> None:
    with tf.io.TFRecordWriter(str(export / WARMUP_FILE)) as writer:
        for signature in signatures:
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = signature
            for name, values in _INPUTS[signature].items():
                request.inputs[name].CopyFrom(tf.make_tensor_proto(values, tf.string))
            writer.write(log.SerializeToString())
