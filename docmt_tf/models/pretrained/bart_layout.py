"""The settings and tensors that Marian, M2M-100 and mBART all name as BART does."""

from typing import Any

import numpy as np

from docmt_tf.config import NetworkConfig
from docmt_tf.layers.positions import FAIRSEQ_FIRST_POSITION
from docmt_tf.models.weights import Weights
from docmt_tf.options import require

# Our layers, and BART's that are joined to make each.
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


def bart_network(name: str, settings: dict[str, Any], **layout: Any) -> NetworkConfig:
    """`layout` has the fields that follow from the kind of model."""
    for size in ("attention_heads", "ffn_dim"):
        require(
            settings[f"encoder_{size}"] == settings[f"decoder_{size}"],
            f"{name} has different encoder_{size} and decoder_{size}, which is not supported.",
        )
    return NetworkConfig(
        width=settings["d_model"],
        encoder_layers=settings["encoder_layers"],
        decoder_layers=settings["decoder_layers"],
        heads=settings["encoder_attention_heads"],
        feed_forward_width=settings["encoder_ffn_dim"],
        tie_embeddings="all" if settings.get("tie_word_embeddings", True) else "inputs",
        norm_epsilon=1e-5,
        activation=settings.get("activation_function", "gelu"),
        scale_embeddings=settings.get("scale_embedding", False),
        **layout,
    )


def bart_weights(tensors: Weights, network: NetworkConfig) -> Weights:
    table = tensors["shared.weight"]
    no_bias = np.zeros(len(table), np.float32)  # M2M-100 has none.
    weights = {
        "source_embedding.table": table,
        "output_bias": tensors.get("final_logits_bias", no_bias).ravel(),
    }
    if network.tie_embeddings != "all":
        weights["output_embedding.table"] = tensors["lm_head.weight"]
    for stack, depth in (("encoder", network.encoder_layers), ("decoder", network.decoder_layers)):
        if network.norm_first:
            weights |= _norm(tensors, f"{stack}.norm", f"{stack}.layer_norm")
        if network.embedding_norm:
            weights |= _norm(tensors, f"{stack}.embedding_norm", f"{stack}.layernorm_embedding")
        if network.learned_positions:
            positions = tensors[f"{stack}.embed_positions.weight"]
            weights[f"{stack}.absolute.table"] = positions[FAIRSEQ_FIRST_POSITION:]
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
        block |= _norm(tensors, ours, f"{prefix}.{theirs}")
    return block


def _norm(tensors: Weights, ours: str, theirs: str) -> Weights:
    return {
        f"{ours}.scale": tensors[f"{theirs}.weight"],
        f"{ours}.shift": tensors[f"{theirs}.bias"],
    }
