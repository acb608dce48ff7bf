"""What an export may ask of a stock TF Serving 2.20, as read from its build files.

The server links all of TensorFlow's kernels and tensorflow-text's `ops_lib`. That is not enough:
before you add an op, read what its kernel loads. The server's ICU has stub data, it has no Python
and no XLA, and only the export's own files are sure to be there.
"""

_CORE = """
    Abs Add AddN AddV2 All Any AsString Assert AssignVariableOp BatchMatMulV2 BiasAdd BitwiseAnd
    BroadcastTo Cast ConcatV2 Const Cos Cumprod Cumsum DenseBincount DisableCopyOnRead Einsum
    EnsureShape Equal Exp ExpandDims Fill FloorDiv FloorMod GatherNd GatherV2 Greater GreaterEqual
    Identity If InvertPermutation IsFinite Less LessEqual Log LogSoftmax LogicalAnd LogicalNot
    LogicalOr LowerBound MatMul MatrixDiagV3 Max Maximum Mean MergeV2Checkpoints Min Minimum Mul Neg
    NoOp NotEqual OnesLike Pack Pad PadV2 PartitionedCall Placeholder Pow Prod RaggedGather
    RaggedRange RaggedTensorToTensor Range ReadVariableOp RealDiv ReduceJoin RegexFullMatch Relu
    Reshape RestoreV2 ReverseV2 Roll Rsqrt SaveV2 ScatterNd ScatterNdNonAliasingAdd SegmentMax
    SegmentMin SegmentSum Select SelectV2 Shape ShardedFilename Sigmoid Sin Size Softmax
    SparseSegmentSumWithNumSegments Split SplitV Square SquaredDifference Squeeze
    StatefulPartitionedCall StatelessIf StatelessWhile StaticRegexFullMatch StaticRegexReplace
    StopGradient StridedSlice StringJoin StringLength StringSplitV2 StringStrip
    StringToHashBucketFast StringToNumber Sub Substr Sum Tanh TensorListConcatV2
    TensorListFromTensor TensorListGather TensorListGetItem TensorListReserve
    TensorListScatterIntoExistingList TensorListSetItem TensorListStack TensorScatterUpdate Tile
    TopKV2 Transpose Unique Unpack UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin
    UnsortedSegmentSum UpperBound VarHandleOp Where While ZerosLike
"""
# The server builds these with the wheel's release of SentencePiece. A tokenizer's normalisation
# table is part of its model, and RE2's Unicode classes are compiled in.
_TEXT = """
    RegexSplitWithOffsets SentencepieceOp SentencepieceTokenizeOp SentencepieceTokenizeWithOffsetsOp
"""
# The ops that call ICU, and the values for which it needs no data file. Its case mappings and its
# canonical normalisation are compiled in, and these converters are algorithms. CaseFoldUTF8 always
# loads nfkc_cf, so it is missing here.
_CONVERTERS = {b"UTF-8", b"ISO-8859-1"}
_ICU = {
    "NormalizeUTF8": ("normalization_form", {b"NFC", b"NFD"}),
    "StringLower": ("encoding", {b"", b"utf-8"}),
    "StringUpper": ("encoding", {b"", b"utf-8"}),
    "UnicodeDecode": ("input_encoding", _CONVERTERS),
    "UnicodeEncode": ("output_encoding", {b"UTF-8"}),
    "UnicodeTranscode": ("input_encoding", _CONVERTERS),
}
_PLAIN = frozenset(_CORE.split() + _TEXT.split())


def unservable(graph_def):
    """Names each op, or use of one, that the server could not run."""
    functions = graph_def.library.function
    nodes = [*graph_def.node, *(node for body in functions for node in body.node_def)]
    found = {"XLA" for part in (*nodes, *functions) if "_XlaMustCompile" in part.attr}
    for node in nodes:
        if node.op in _ICU:
            name, allowed = _ICU[node.op]
            if (value := node.attr[name].s) not in allowed:
                found.add(f"{node.op} {value.decode()}")
        elif node.op not in _PLAIN:
            found.add(node.op)
    return found
