"""The ops that an export may use. Add one only if a stock TF Serving 2.20 has a kernel for it."""

_CORE = """
    Abs Add AddN AddV2 All Any AsString Assert AssignVariableOp BatchMatMulV2 BiasAdd BroadcastTo
    Cast
    ConcatV2 Const Cos Cumsum DenseBincount DisableCopyOnRead Einsum EnsureShape Equal ExpandDims
    Exp Fill FloorDiv FloorMod GatherNd GatherV2 Greater GreaterEqual Identity If InvertPermutation
    IsFinite Less LessEqual Log LogSoftmax LogicalAnd LogicalNot LogicalOr LowerBound MatMul
    MatrixDiagV3 Max Maximum Mean MergeV2Checkpoints Min Minimum Mul Neg NoOp NotEqual OnesLike Pack
    Pad PadV2 PartitionedCall Placeholder Pow Prod RaggedGather RaggedRange RaggedTensorToTensor
    RegexFullMatch
    Range ReadVariableOp RealDiv ReduceJoin Relu Reshape RestoreV2 ReverseV2 Roll Rsqrt SaveV2
    ScatterNd ScatterNdNonAliasingAdd SegmentMax SegmentSum Select SelectV2 Shape
    ShardedFilename Sigmoid Sin Size Softmax Split SplitV Square
    SquaredDifference Squeeze StatefulPartitionedCall StatelessIf StatelessWhile
    StaticRegexFullMatch StaticRegexReplace StopGradient StridedSlice StringJoin StringLength
    StringLower StringSplitV2 StringStrip StringToHashBucketFast StringToNumber StringUpper
    Sub Substr Sum Tanh TensorListConcatV2
    TensorListFromTensor TensorListGetItem TensorListReserve TensorListSetItem TensorListStack
    TensorScatterUpdate Tile TopKV2 Transpose UnicodeDecode UnicodeEncode UnicodeTranscode Unique
    Unpack UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentSum UpperBound
    VarHandleOp Where While ZerosLike
"""
# The server links these from tensorflow-text, in its model_servers/BUILD.
_TEXT = """
    CaseFoldUTF8 NormalizeUTF8 RegexSplitWithOffsets SentencepieceOp SentencepieceTokenizeOp
    SentencepieceTokenizeWithOffsetsOp
"""

SERVER_OPS = frozenset(_CORE.split() + _TEXT.split())
