"""A repository's SentencePiece models and piece lists."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any

from sentencepiece import sentencepiece_model_pb2

from docmt_tf.data.vocabulary import WORD_START, is_control, is_sentencepiece
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.options import require

_Piece = sentencepiece_model_pb2.ModelProto.SentencePiece
_BYTE_PIECES = frozenset(f"<0x{byte:02X}>" for byte in range(256))


def read_sentencepiece(repository: Repository, filename: str) -> bytes:
    model = repository.require(filename).read_bytes()
    if not is_sentencepiece(model):
        raise repository.damaged(filename, "not a SentencePiece model")
    return model


def read_or_rebuild(repository: Repository, filename: str) -> bytes:
    if repository.find(filename) or not repository.find("tokenizer.json"):
        return read_sentencepiece(repository, filename)
    return rebuild_sentencepiece(repository, filename)


def rebuild_sentencepiece(repository: Repository, original: str = "spiece.model") -> bytes:
    """The model behind a tokenizer.json, which is all that transformers 5 saves for most kinds."""
    tokenizer = repository.read_json("tokenizer.json")
    algorithm = tokenizer["model"].get("type", "Unigram")
    scores = _scores(tokenizer["model"]) if algorithm in ("Unigram", "BPE") else {}
    require(
        "<unk>" in scores and any(piece.startswith(WORD_START) for piece in scores),
        f"The tokenizer.json of {repository.name} does not hold a SentencePiece model: "
        f"add the {original} that it was made from.",
    )
    model = sentencepiece_model_pb2.ModelProto()
    kinds = {
        token["content"]: _Piece.CONTROL for token in tokenizer["added_tokens"] if token["special"]
    }
    kinds["<unk>"] = _Piece.UNKNOWN  # Not `unk_id`: transformers writes T5's for MADLAD too.
    if scores.keys() >= _BYTE_PIECES:  # mT5 was trained with them, whatever the file says.
        kinds |= dict.fromkeys(_BYTE_PIECES, _Piece.BYTE)
        model.trainer_spec.byte_fallback = True
    if algorithm == "BPE":
        model.trainer_spec.model_type = model.trainer_spec.BPE
    for piece, score in scores.items():
        model.pieces.add(piece=piece, score=score, type=kinds.get(piece))
    model.normalizer_spec.precompiled_charsmap = _character_map(tokenizer["normalizer"] or {})
    return bytes(model.SerializeToString())


def sentencepiece_ids(model: bytes) -> dict[str, int]:
    pieces = sentencepiece_model_pb2.ModelProto.FromString(model).pieces
    return {piece.piece: token for token, piece in enumerate(pieces)}


def with_controls_hidden(model: bytes) -> bytes:
    """MADLAD's <2de> and mT5's <extra_id_0> are ordinary pieces, which a text could spell."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(model)
    for piece in proto.pieces:
        if piece.type in (_Piece.NORMAL, _Piece.USER_DEFINED) and is_control(piece.piece):
            piece.type = _Piece.CONTROL
    return bytes(proto.SerializeToString())


def with_listed_characters(model: bytes, listed: Iterable[str]) -> bytes:
    """Marian looks up a stretch that SentencePiece does not know, and its list may well have it."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(model)
    known, rarest = {x.piece for x in proto.pieces}, min(x.score for x in proto.pieces)
    for piece in listed:
        if piece and known.isdisjoint([piece, *piece]) and not is_control(piece):
            proto.pieces.add(piece=piece, score=rarest)
    return bytes(proto.SerializeToString())


def pieces_in_order(name: str, ids: Mapping[str, int], rows: int) -> tuple[str, ...]:
    """One piece for each row of the embeddings, which may have some to spare."""
    pieces = {token: piece for piece, token in ids.items()}
    require(
        pieces.keys() <= set(range(rows)),
        f"The vocabulary of {name} does not fit its {rows:,} embeddings.",
    )
    return tuple(pieces.get(token, f"<spare_{token}>") for token in range(rows))


def _scores(model: dict[str, Any]) -> dict[str, float]:
    """In the order of the ids. SentencePiece's BPE makes the piece with the highest score first."""
    ids, merges = model.get("vocab", {}), model.get("merges", [])
    if model.get("type") != "BPE":
        return dict(ids)
    ranks: dict[str, int] = {}
    for rank, merge in enumerate(merges):  # "a b", or in newer files ["a", "b"]
        ranks.setdefault("".join(merge).replace(" ", ""), rank)
    return {piece: -ranks.get(piece, len(merges)) for piece in sorted(ids, key=ids.get)}


def _character_map(normalizer: dict[str, Any]) -> bytes:
    steps = normalizer.get("normalizers", [normalizer])
    return b"".join(base64.b64decode(step.get("precompiled_charsmap") or "") for step in steps)
