"""What metrics need to know about a target language."""

import langcodes

# sacrebleu's defaults for Japanese and Korean need MeCab, which few machines have.
_BLEU_TOKENIZERS = {"zh": "zh", "ja": "char", "ko": "char"}
_ASIAN_TER = {"zh", "ja"}

_SNOWBALL_STEMMERS = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


def bleu_tokenizer(language: str | None) -> str:
    return _BLEU_TOKENIZERS.get(_without_region(language), "13a")


def needs_asian_ter(language: str | None) -> bool:
    """Whether TER would otherwise take a whole sentence for one word."""
    return _without_region(language) in _ASIAN_TER


def snowball_stemmer(language: str | None) -> str | None:
    return _SNOWBALL_STEMMERS.get(_without_region(language))


def _without_region(language: str | None) -> str:
    """`zho`, `cmn_Hans` and `zh-TW` all give `zh`."""
    if not language or not langcodes.tag_is_valid(language):
        return ""
    return langcodes.Language.get(language).prefer_macrolanguage().language or ""
