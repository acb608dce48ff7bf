"""Marian models (Helsinki-NLP/opus-mt-*) as our Transformer."""

import logging
import re
from typing import Any

import numpy as np

from docmt_tf.config import ModelConfig, NetworkConfig
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.errors import UserError
from docmt_tf.models.pretrained.languages import best_match, reads, single_language
from docmt_tf.models.pretrained.pieces import pieces_in_order, read_sentencepiece
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.models.pretrained.tensors import read_tensors
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.weights import Weights
from docmt_tf.options import require

_LANGUAGE_TOKEN = re.compile(r">>(\w+)<<")

# Our layers, and Marian's that are joined to make each.
_ENCODER_LINEARS = {
    "self_attention.query_key_value": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_attention.merge": ("self_attn.out_proj",),
    "feed_forward.expand": ("fc1",),
    "feed_forward.contract": ("fc2",),
}
_DECODER_LINEARS = {
    **_ENCODER_LINEARS,
    "cross_attention.query": ("encoder_attn.q_proj",),
    "cross_attention.key_value": ("encoder_attn.k_proj", "encoder_attn.v_proj"),
    "cross_attention.merge": ("encoder_attn.out_proj",),
}
_ENCODER_NORMS = {
    "self_attention_norm": "self_attn_layer_norm",
    "feed_forward_norm": "final_layer_norm",
}
_DECODER_NORMS = {**_ENCODER_NORMS, "cross_attention_norm": "encoder_attn_layer_norm"}

_log = logging.getLogger(__name__)


def import_marian(
    repository: Repository, settings: dict[str, Any], source: str | None, target: str | None
) -> StoredModel:
    """The weights come last, so that a wrong language is refused before they are downloaded."""
    name = repository.name
    has_config = repository.find("tokenizer_config.json")
    tokenizer = repository.read_json("tokenizer_config.json") if has_config else {}
    _check_layout(name, settings, tokenizer)
    ids = repository.read_json("vocab.json")
    source = _check_language(name, "source", source, tokenizer.get("source_lang"))
    target, prefix = _choose_target(name, target, tokenizer.get("target_lang"), ids)
    config = ModelConfig(_network(settings), source_language=source, target_language=target)
    vocabulary = Vocabulary(
        pieces=pieces_in_order(name, ids, settings["vocab_size"]),
        source_model=read_sentencepiece(repository, "source.spm"),
        target_model=read_sentencepiece(repository, "target.spm"),
        start_id=settings["decoder_start_token_id"],
        end_id=ids["</s>"],
        unknown_id=ids["<unk>"],
        task_prefix=prefix,
    )
    return StoredModel(config, vocabulary, _weights(read_tensors(repository), config.network))


def _check_layout(name: str, settings: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    shares_embeddings = settings.get("share_encoder_decoder_embeddings", True)
    require(
        shares_embeddings and not tokenizer.get("separate_vocabs"),
        f"{name} has separate source and target vocabularies. Only Marian models with one "
        "joint vocab.json are supported.",
    )
    for size in ("attention_heads", "ffn_dim"):
        require(
            settings[f"encoder_{size}"] == settings[f"decoder_{size}"],
            f"{name} has different encoder_{size} and decoder_{size}, which is not supported.",
        )


def _check_language(name: str, side: str, given: str | None, declared: str | None) -> str | None:
    """A model of a group of languages does not list its members, so it takes any code."""
    language = single_language(declared)
    if given and language and declared:
        fits = reads(declared, given) if side == "source" else best_match(given, [declared])
        require(fits, f"{name} does not fit --{side}_language={given} (it has {language}).")
    return given or language


def _choose_target(
    name: str, given: str | None, declared: str | None, ids: dict[str, int]
) -> tuple[str | None, tuple[int, ...]]:
    """The target language, and the token that asks for it if the model has such tokens."""
    codes = sorted(match[1] for piece in ids if (match := _LANGUAGE_TOKEN.fullmatch(piece)))
    if not codes:
        return _check_language(name, "target", given, declared), ()
    wanted = given or single_language(codes[0] if len(codes) == 1 else declared)
    code = best_match(wanted or "", codes)
    if code is None:
        problem = f"cannot translate into {given}" if given else "has several target languages"
        raise UserError(f"{name} {problem}. Set --target_language to one of: {', '.join(codes)}.")
    _log.info("Using the language token >>%s<< of %s.", code, name)
    return wanted, (ids[f">>{code}<<"],)


def _network(settings: dict[str, Any]) -> NetworkConfig:
    return NetworkConfig(
        width=settings["d_model"],
        encoder_layers=settings["encoder_layers"],
        decoder_layers=settings["decoder_layers"],
        heads=settings["encoder_attention_heads"],
        feed_forward_width=settings["encoder_ffn_dim"],
        tie_embeddings="all" if settings.get("tie_word_embeddings", True) else "inputs",
        norm_first=False,
        norm_epsilon=1e-5,
        positions="sines_first",
        activation=settings.get("activation_function", "gelu"),
        scale_embeddings=settings.get("scale_embedding", False),
    )


def _weights(tensors: Weights, network: NetworkConfig) -> Weights:
    weights = {
        "source_embedding.table": tensors["shared.weight"],
        "output_bias": tensors["final_logits_bias"].ravel(),
    }
    if network.tie_embeddings != "all":
        weights["output_embedding.table"] = tensors["lm_head.weight"]
    for stack, depth in (("encoder", network.encoder_layers), ("decoder", network.decoder_layers)):
        for index in range(depth):
            block = _block(tensors, f"{stack}.layers.{index}", stack == "decoder")
            weights |= {f"{stack}.blocks.{index}.{name}": values for name, values in block.items()}
    return weights


def _block(tensors: Weights, prefix: str, decoder: bool) -> Weights:
    block = {}
    for ours, parts in (_DECODER_LINEARS if decoder else _ENCODER_LINEARS).items():
        block[f"{ours}.kernel"] = np.concatenate([tensors[f"{prefix}.{p}.weight"] for p in parts])
        block[f"{ours}.bias"] = np.concatenate([tensors[f"{prefix}.{p}.bias"] for p in parts])
    for ours, theirs in (_DECODER_NORMS if decoder else _ENCODER_NORMS).items():
        block[f"{ours}.scale"] = tensors[f"{prefix}.{theirs}.weight"]
        block[f"{ours}.shift"] = tensors[f"{prefix}.{theirs}.bias"]
    return block
