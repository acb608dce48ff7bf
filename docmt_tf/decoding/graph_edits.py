"""Changes to a serialised graph, none of which changes what it computes."""

import collections
import itertools
import uuid
from collections.abc import Collection, Iterator, Mapping, MutableSequence

import tensorflow as tf
from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.python.framework import op_def_registry


def rename_functions(graph: GraphDef) -> None:
    """TensorFlow numbers loop bodies from zero in each process, and refuses two of one name."""
    suffix = f"_{uuid.uuid4().hex}"
    for function in graph.library.function:
        function.signature.name += suffix
    for reference in _function_references(graph):
        reference.name += suffix


def rename_callbacks(graph: GraphDef, tokens: Mapping[bytes, bytes]) -> None:
    for node in _nodes(graph):
        if "token" in node.attr:
            node.attr["token"].s = tokens[node.attr["token"].s]


def shrink(graph: GraphDef, kept: Collection[str]) -> None:
    """Halves the nodes, and so the seconds that TensorFlow takes before it first runs them.

    The `kept` tensors keep their names.
    """
    calls = collections.Counter(reference.name for reference in _function_references(graph))
    _merge_twins(graph.node, set(map(_node_of, kept)))
    for function in graph.library.function:
        function.attr["_noinline"].b = calls[function.signature.name] > 1
        results = [_node_of(tensor) for tensor in function.ret.values()]
        _merge_twins(function.node_def, {*results, *function.control_ret.values()})


def _merge_twins(nodes: MutableSequence[NodeDef], kept: Collection[str]) -> None:
    """Of nodes with the same op, inputs and attributes, only the first stays."""
    firsts: dict[bytes, str] = {}
    merged: dict[str, str] = {}
    for node in nodes:  # As traced, each comes after its inputs.
        for at, tensor in enumerate(node.input):
            if (source := _node_of(tensor)) in merged:
                node.input[at] = tensor.replace(source, merged[source], 1)
        if node.name not in kept and not op_def_registry.get(node.op).is_stateful:
            twin = NodeDef(op=node.op, input=node.input, attr=node.attr, device=node.device)
            first = firsts.setdefault(twin.SerializeToString(deterministic=True), node.name)
            if first != node.name:
                merged[node.name] = first
    for at in reversed(range(len(nodes))):
        if nodes[at].name in merged:
            del nodes[at]


def _node_of(tensor: str) -> str:
    return tensor.removeprefix("^").partition(":")[0]


def _nodes(graph: GraphDef) -> Iterator[NodeDef]:
    return itertools.chain(graph.node, *(function.node_def for function in graph.library.function))


def _function_references(graph: GraphDef) -> Iterator[tf.compat.v1.NameAttrList]:
    attributes = (attribute for node in _nodes(graph) for attribute in node.attr.values())
    return (attribute.func for attribute in attributes if attribute.HasField("func"))
