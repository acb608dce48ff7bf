"""Traced graphs on disk: tracing is the largest part of a short command's time."""

import contextlib
import hashlib
import importlib.metadata
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import tensorflow as tf
import tensorflow_text as tf_text
from google.protobuf.message import DecodeError

import docmt_tf
from docmt_tf import atomic
from docmt_tf.decoding import graph_edits
from docmt_tf.integrity import sealed, unsealed

_MOST_GRAPHS = 32  # Of about 4 MB each.
_LAYOUT = "docmt_layout"  # A node that names the graph's inputs and outputs.


def _code_version() -> bytes:
    sources = map(Path.read_bytes, sorted(Path(docmt_tf.__file__).parent.rglob("*.py")))
    libraries = "keras", "keras-nlp", "sentencepiece", "unicode-rbnf", "wordfreq"
    others = map(importlib.metadata.version, libraries)
    versions = repr([tf.__version__, tf_text.__version__, *others]).encode()
    return hashlib.sha256(b"".join(sources) + versions).digest()


CODE_VERSION = _code_version()  # Now, since the files may change under a long command.


def cached_graph(
    trace: Callable[[], tf.types.experimental.ConcreteFunction],
    resources: Sequence[tf.Tensor],
    key: bytes,
    cache_dir: Path,
    callbacks: Sequence[bytes] = (),
) -> Callable[..., Sequence[tf.Tensor]]:
    """What `trace` returns: a function from vectors of strings to a flat sequence.

    `resources` are the handles that it may capture, and `callbacks` the tokens of the Python
    functions that it may call; `key` covers all else that it depends on.
    A stored graph holds no weights. A cache that cannot be used only costs time.
    """
    path = cache_dir / "graphs" / f"{hashlib.sha256(CODE_VERSION + key).hexdigest()[:32]}.pb"
    with contextlib.suppress(OSError, DecodeError, LookupError, ValueError):
        restored = _restore(unsealed(path), resources, callbacks)
        with contextlib.suppress(OSError):
            os.utime(path)  # The graphs that were used last are kept.
        return restored
    function = trace()
    try:
        content = _serialize(function, resources, callbacks)
    except LookupError:  # It captures something else.
        return function
    with contextlib.suppress(OSError):
        atomic.write_bytes(path, sealed(content))
        newest_first = sorted(path.parent.glob("*.pb"), key=os.path.getmtime, reverse=True)
        for old in newest_first[_MOST_GRAPHS:]:
            old.unlink()
    return _restore(content, resources, callbacks)


def _serialize(
    function: tf.types.experimental.ConcreteFunction,
    resources: Sequence,
    callbacks: Sequence[bytes],
) -> bytes:
    numbers = {id(handle): number for number, handle in enumerate(resources)}
    layout = {
        "inputs": [tensor.name for tensor in function.inputs],
        "captures": [numbers[id(handle)] for handle in function.captured_inputs],
        "outputs": [tensor.name for tensor in function.outputs],
        "callbacks": [token.decode() for token in callbacks],
    }
    graph = function.graph.as_graph_def()
    graph_edits.shrink(graph, layout["inputs"] + layout["outputs"])
    graph.node.add(name=_LAYOUT, op="NoOp").attr["_json"].s = json.dumps(layout).encode()
    return graph.SerializeToString()


def _restore(
    content: bytes, resources: Sequence[tf.Tensor], callbacks: Sequence[bytes]
) -> Callable:
    graph = tf.compat.v1.GraphDef.FromString(content)
    layout = json.loads(graph.node[-1].attr["_json"].s)
    tokens = zip(map(str.encode, layout["callbacks"]), callbacks, strict=True)
    graph_edits.rename_callbacks(graph, dict(tokens))
    graph_edits.rename_functions(graph)
    captured = [resources[number] for number in layout["captures"]]

    def run(*arguments: tf.Tensor) -> list[tf.Tensor]:
        inputs = dict(zip(layout["inputs"], [*arguments, *map(tf.identity, captured)], strict=True))
        return tf.import_graph_def(graph, inputs, layout["outputs"])

    count = len(layout["inputs"]) - len(captured)
    return tf.compat.v1.wrap_function(run, [tf.TensorSpec([None], tf.string)] * count)
