"""M2M-100, NLLB-200 and mBART-50 as our Transformer.

All three read `source-language text </s>`, and write after `</s> target-language`.
"""

from typing import Any

from docmt_tf.config import ModelConfig, NetworkConfig
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.languages.codes import base_language
from docmt_tf.models.pretrained.bart_layout import bart_network, bart_weights
from docmt_tf.models.pretrained.fairseq_dictionary import read_dictionary
from docmt_tf.models.pretrained.language_tokens import choose_code
from docmt_tf.models.pretrained.pieces import pieces_in_order, read_or_rebuild, with_controls_hidden
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.models.pretrained.tensors import read_tensors
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.options import require

_TOKENIZERS = "M2M100Tokenizer", "NllbTokenizer", "MBart50Tokenizer"


def import_m2m_100(
    repository: Repository, settings: dict[str, Any], source: str | None, target: str | None
) -> StoredModel:
    """NLLB-200 is of this kind too."""
    require(
        not repository.find("tokenization_small100.py"),
        f"{repository.name} is a SMaLL-100 model, which is not supported. Use M2M-100.",
    )
    _check_tokenizer(repository, settings, usual="M2M100Tokenizer")
    settings = {"activation_function": "relu", "scale_embedding": True, **settings}
    network = bart_network(repository.name, settings, positions="fairseq")
    return _import(repository, settings, network, source, target)


def import_mbart(
    repository: Repository, settings: dict[str, Any], source: str | None, target: str | None
) -> StoredModel:
    _check_tokenizer(repository, settings, usual="MBartTokenizer")
    # Their files list all 50 languages for both sides, so only their names tell.
    for kind, side, code in (("one-to-many", "source", source), ("many-to-one", "target", target)):
        require(
            not repository.name.rstrip("/").endswith(f"50-{kind}-mmt")
            or base_language(code) in ("", "en"),
            f"{repository.name} has only English as its {side} language, not {code}.",
        )
    network = bart_network(
        repository.name,
        settings,
        positions="learned",
        learned_positions=settings["max_position_embeddings"],
        embedding_norm=True,
    )
    return _import(repository, settings, network, source, target)


def _check_tokenizer(repository: Repository, settings: dict[str, Any], usual: str) -> None:
    """Only the tokenizer tells where a model expects its language tokens."""
    tokenizer = repository.optional_json("tokenizer_config.json")
    kind = tokenizer.get("tokenizer_class") or settings.get("tokenizer_class") or usual
    require(
        kind.removesuffix("Fast") in _TOKENIZERS,
        f"{repository.name} has the tokenizer {kind}. Supported: {', '.join(_TOKENIZERS)}; "
        "so mBART-50 is, and the 25-language mBART is not.",
    )
    require(
        not tokenizer.get("legacy_behaviour"),
        f"The tokenizer_config.json of {repository.name} sets legacy_behaviour, which puts the "
        "language after the source and is not supported.",
    )


def _import(
    repository: Repository,
    settings: dict[str, Any],
    network: NetworkConfig,
    source: str | None,
    target: str | None,
) -> StoredModel:
    """The weights come last, so that a wrong language is refused before they are downloaded."""
    name = repository.name
    model = with_controls_hidden(read_or_rebuild(repository, "sentencepiece.bpe.model"))
    ids, languages = read_dictionary(repository, model)
    codes, forced = list(languages), settings.get("forced_bos_token_id")
    target = target or next((code for code in codes if languages[code] == forced), None)
    source_id = languages[choose_code(name, "source", source, codes)]
    target_id = languages[choose_code(name, "target", target, codes)]
    vocabulary = Vocabulary(
        pieces=pieces_in_order(name, ids, settings["vocab_size"]),
        source_model=model,
        target_model=model,
        start_id=target_id,
        end_id=ids["</s>"],
        unknown_id=ids["<unk>"],
        task_prefix=(source_id,),
        before_start=(ids["</s>"],),
    )
    config = ModelConfig(network, source_language=source, target_language=target)
    return StoredModel(config, vocabulary, bart_weights(read_tensors(repository), network))
