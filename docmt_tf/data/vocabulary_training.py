"""Learns a vocabulary, a shortlist or missing letters from text."""

import io
import itertools
import random
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import regex
import sentencepiece
import tensorflow as tf
from sentencepiece import sentencepiece_model_pb2

from docmt_tf.data.vocabulary import BREAK_PIECE, WORD_START, Vocabulary, normalize
from docmt_tf.errors import UserError

# A sample this large settles the merges, and bounds the trainer's memory.
_SAMPLE_SIZE = 200_000
_CHUNK_SIZE = 2000
_CONTROL_PIECES = 4
_LETTER_OR_MARK = regex.compile(r"[\p{L}\p{M}]|(?!\p{ASCII})\p{P}")
# Text is normalised already, and NFKC would turn m² into m2. One harmless rule is needed all
# the same, because a model without any writes a log line whenever TensorFlow loads it.
_NORMALIZATION_RULES = Path(__file__).with_name("tab_to_space.tsv")


def normalized_chunks(sentences: Iterable[str]) -> Iterator[tf.Tensor]:
    remaining = iter(sentences)
    while chunk := list(itertools.islice(remaining, _CHUNK_SIZE)):
        yield normalize(tf.constant(chunk))


def train_vocabulary(
    read_sentences: Callable[[], Iterable[str]], size: int, algorithm: str, threshold: int = 0
) -> Vocabulary:
    """One vocabulary of at most `size` pieces for both languages."""
    sample = [
        sentence.decode()
        for chunk in normalized_chunks(_sample(read_sentences()))
        for sentence in chunk.numpy()
        if sentence
    ]
    if not sample:
        raise UserError("The training corpus has no text to learn a vocabulary from.")
    vocabulary = _joint_vocabulary(_train_sentencepiece(sample, size, algorithm))
    if threshold:
        counts = count_pieces(vocabulary, read_sentences())
        vocabulary = _joint_vocabulary(_without_rare(vocabulary.source_model, counts < threshold))
    return vocabulary


def count_pieces(vocabulary: Vocabulary, target_sentences: Iterable[str]) -> np.ndarray:
    counts = np.zeros(len(vocabulary), np.int64)
    for chunk in normalized_chunks(target_sentences):
        tokens = vocabulary.target.ragged(chunk).flat_values.numpy()
        counts += np.bincount(tokens, minlength=len(vocabulary))
    return counts


def learn_shortlist(vocabulary: Vocabulary, target_sentences: Iterable[str]) -> Vocabulary:
    """Lists the pieces of the text, and all single characters, so any word can be spelled."""
    seen = count_pieces(vocabulary, target_sentences) > 0
    single = np.array([len(piece.lstrip(WORD_START)) <= 1 for piece in vocabulary.pieces])
    return vocabulary.with_shortlist(np.flatnonzero(seen | single).tolist())


def missing_letters(vocabulary: Vocabulary, target_sentences: Iterable[str]) -> str:
    """The letters and marks of the text that the vocabulary cannot write."""
    seen: set[str] = set()
    for sentence in target_sentences:
        seen.update(unicodedata.normalize("NFC", sentence))
    # ASCII signs such as { and < belong to markup, which passes around the model.
    letters = [c for c in sorted(seen) if _LETTER_OR_MARK.match(c)]
    tokens = vocabulary.target.ragged(tf.constant(letters, tf.string)).to_list()
    return "".join(
        c for c, ids in zip(letters, tokens, strict=True) if vocabulary.unknown_id in ids
    )


def _sample(sentences: Iterable[str]) -> list[str]:
    """Reservoir sampling: SentencePiece's own is not repeatable from Python."""
    generator = random.Random(0)
    sample: list[str] = []
    for seen, sentence in enumerate(sentences):
        if seen < _SAMPLE_SIZE:
            sample.append(sentence)
        elif (slot := generator.randrange(seen + 1)) < _SAMPLE_SIZE:
            sample[slot] = sentence
    return sample


def _train_sentencepiece(sentences: list[str], size: int, algorithm: str) -> bytes:
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            model_type=algorithm,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=_coverage(sentences, size),
            control_symbols=[BREAK_PIECE],
            normalization_rule_tsv=str(_NORMALIZATION_RULES),
            max_sentence_length=1 << 16,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise UserError(f"No vocabulary of --vocabulary_size={size} fits: {error}") from error
    proto = sentencepiece_model_pb2.ModelProto.FromString(model.getvalue())
    proto.normalizer_spec.ClearField("normalization_rule_tsv")  # A path; the rules stay.
    return proto.SerializeToString()


def _coverage(sentences: list[str], size: int) -> float:
    """Every character gets a piece, unless there are so many that no room is left to merge."""
    characters = len({character for sentence in sentences for character in sentence})
    return 1.0 if characters + _CONTROL_PIECES <= size // 2 else 0.9995


def _without_rare(model: bytes, rare: np.ndarray) -> bytes:
    """Marks rare merges unused, which makes SentencePiece split them again."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(model)
    for piece, is_rare in zip(proto.pieces, rare, strict=True):
        if is_rare and piece.type == piece.NORMAL and len(piece.piece) > 1:
            piece.type = piece.UNUSED
    return proto.SerializeToString()


def _joint_vocabulary(model: bytes) -> Vocabulary:
    proto = sentencepiece_model_pb2.ModelProto.FromString(model)
    pieces = tuple(piece.piece for piece in proto.pieces if piece.type != piece.UNUSED)
    return Vocabulary(
        pieces,
        source_model=model,
        target_model=model,
        start_id=pieces.index("<s>"),
        end_id=pieces.index("</s>"),
        unknown_id=pieces.index("<unk>"),
    )
