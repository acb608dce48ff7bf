"""Marian models (Helsinki-NLP/opus-mt-*) as our Transformer."""

import logging
import re
from typing import Any

from docmt_tf.config import ModelConfig
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.errors import UserError
from docmt_tf.models.pretrained.bart_layout import bart_network, bart_weights
from docmt_tf.models.pretrained.language_tokens import best_match, reads, single_language
from docmt_tf.models.pretrained.pieces import (
    pieces_in_order,
    read_sentencepiece,
    with_listed_characters,
)
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.models.pretrained.tensors import read_tensors
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.options import require

_LANGUAGE_TOKEN = re.compile(r">>(\w+)<<")

_log = logging.getLogger(__name__)


def import_marian(
    repository: Repository, settings: dict[str, Any], source: str | None, target: str | None
) -> StoredModel:
    """The weights come last, so that a wrong language is refused before they are downloaded."""
    name = repository.name
    tokenizer = repository.optional_json("tokenizer_config.json")
    _check_joint_vocabulary(name, settings, tokenizer)
    network = bart_network(name, settings, norm_first=False, positions="sines_first")
    ids = repository.read_json("vocab.json")
    source = _check_language(name, "source", source, tokenizer.get("source_lang"))
    target, prefix = _choose_target(name, target, tokenizer.get("target_lang"), ids)
    config = ModelConfig(network, source_language=source, target_language=target)
    vocabulary = Vocabulary(
        pieces=pieces_in_order(name, ids, settings["vocab_size"]),
        source_model=with_listed_characters(read_sentencepiece(repository, "source.spm"), ids),
        target_model=with_listed_characters(read_sentencepiece(repository, "target.spm"), ids),
        start_id=settings["decoder_start_token_id"],
        end_id=ids["</s>"],
        unknown_id=ids["<unk>"],
        task_prefix=prefix,
    )
    return StoredModel(config, vocabulary, bart_weights(read_tensors(repository), network))


def _check_joint_vocabulary(name: str, settings: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    shares_embeddings = settings.get("share_encoder_decoder_embeddings", True)
    require(
        shares_embeddings and not tokenizer.get("separate_vocabs"),
        f"{name} has separate source and target vocabularies. Only Marian models with one "
        "joint vocab.json are supported.",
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
