"""A repository's SentencePiece models and piece lists."""

import base64
from collections.abc import Mapping
from typing import Any

from sentencepiece import sentencepiece_model_pb2

from docmt_tf.data.vocabulary import is_sentencepiece
from docmt_tf.errors import UserError
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.options import require


def read_sentencepiece(repository: Repository, filename: str) -> bytes:
    model = repository.require(filename).read_bytes()
    if not is_sentencepiece(model):
        raise repository.damaged(filename, "not a SentencePiece model")
    return model


def rebuild_sentencepiece(repository: Repository) -> bytes:
    """The model behind a tokenizer.json, which is all that transformers 5 saves for T5."""
    tokenizer = repository.read_json("tokenizer.json")
    unigram = tokenizer["model"]
    if unigram.get("type", "Unigram") != "Unigram" or unigram.get("byte_fallback"):
        raise UserError(
            f"The tokenizer.json of {repository.name} is not T5's plain unigram model: "
            "add the spiece.model that it was made from."
        )
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    model = sentencepiece_model_pb2.ModelProto()
    for piece, score in unigram["vocab"]:
        kind = model.SentencePiece.CONTROL if piece in special else None
        model.pieces.add(piece=piece, score=score, type=kind)
    model.pieces[unigram["unk_id"]].type = model.SentencePiece.UNKNOWN
    model.normalizer_spec.precompiled_charsmap = _character_map(tokenizer["normalizer"] or {})
    return bytes(model.SerializeToString())


def pieces_in_order(name: str, ids: Mapping[str, int], rows: int) -> tuple[str, ...]:
    """One piece for each row of the embeddings, which may have some to spare."""
    pieces = {token: piece for piece, token in ids.items()}
    require(
        pieces.keys() <= set(range(rows)),
        f"The vocabulary of {name} does not fit its {rows:,} embeddings.",
    )
    return tuple(pieces.get(token, f"<spare_{token}>") for token in range(rows))


def _character_map(normalizer: dict[str, Any]) -> bytes:
    steps = normalizer.get("normalizers", [normalizer])
    return b"".join(base64.b64decode(step.get("precompiled_charsmap") or "") for step in steps)
