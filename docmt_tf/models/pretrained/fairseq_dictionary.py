"""The token ids of a model from fairseq, which are not those of its SentencePiece model.

Each release of transformers records them in other files.
"""

import itertools
import re
from typing import Any, NamedTuple

from docmt_tf.data.vocabulary import is_control
from docmt_tf.models.pretrained.pieces import sentencepiece_ids
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.options import require

_FIRST_PIECES = "<s>", "<pad>", "</s>", "<unk>"
_LANGUAGE_TOKEN = re.compile(r"__(\w+)__|([a-z]{2,3}_\w+)")  # __de__, or deu_Latn and de_DE
# In the order of their ids, by `language_codes`. transformers 5 saves M2M-100 without them.
_UNLISTED_CODES = {
    "m2m100": """
        af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu
        ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr
        ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk
        ur uz vi wo xh yi yo zh zu
    """,
    "wmt21": "en ha is ja cs ru zh de",
}


class Dictionary(NamedTuple):
    ids: dict[str, int]  # By piece. A language token is renamed to a control piece: <deu_Latn>.
    languages: dict[str, int]  # By code.


def read_dictionary(repository: Repository, model: bytes) -> Dictionary:
    tokenizer = repository.optional_json("tokenizer.json")
    settings = repository.optional_json("tokenizer_config.json")
    ids = _piece_ids(repository, tokenizer, model)
    added = _added_ids(repository, tokenizer, settings)
    special = _listed_tokens(repository, settings)
    # Older files only list the languages, which then follow the pieces in that order.
    free_rows = (row for row in itertools.count(len(ids)) if row not in added.values())
    ids |= added
    ids |= {token: next(free_rows) for token in special if token not in ids}
    languages = {}
    for token in dict.fromkeys([*special, *added]):
        if match := _LANGUAGE_TOKEN.fullmatch(token):
            languages[match[1] or match[2]] = ids[token]
        if (match or token in special) and not is_control(token):
            name = re.sub(r"\W", "_", token)
            ids[f"<{name}>"] = ids.pop(token)
    require(
        languages,
        f"{repository.name} names no language tokens. Add the tokenizer.json or "
        "special_tokens_map.json of the model that it was made from.",
    )
    return Dictionary(ids, languages)


def _piece_ids(repository: Repository, tokenizer: dict[str, Any], model: bytes) -> dict[str, int]:
    if tokenizer:
        pieces = tokenizer["model"]["vocab"]  # BPE has ids, and Unigram a list with scores.
        if isinstance(pieces, dict):
            return pieces
        return {piece: token for token, (piece, _) in enumerate(pieces)}
    if repository.find("vocab.json"):
        return repository.read_json("vocab.json")
    ordered = dict.fromkeys([*_FIRST_PIECES, *sentencepiece_ids(model)])
    return {piece: token for token, piece in enumerate(ordered)}


def _added_ids(
    repository: Repository, tokenizer: dict[str, Any], settings: dict[str, Any]
) -> dict[str, int]:
    if tokenizer:
        return {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    by_id = settings.get("added_tokens_decoder") or {}
    added = {token["content"]: int(row) for row, token in by_id.items()}
    return added or repository.optional_json("added_tokens.json")


def _listed_tokens(repository: Repository, settings: dict[str, Any]) -> list[str]:
    unlisted = _UNLISTED_CODES.get(settings.get("language_codes", ""), "").split()
    tokens = (
        settings.get("extra_special_tokens")
        or settings.get("additional_special_tokens")
        or repository.optional_json("special_tokens_map.json").get("additional_special_tokens")
    )
    listed = [token if isinstance(token, str) else token["content"] for token in tokens or ()]
    return list(dict.fromkeys([*(f"__{code}__" for code in unlisted), *listed]))
