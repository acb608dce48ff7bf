"""What metrics need to know about a target language."""

from docmt_tf.languages import base_language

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
    return _BLEU_TOKENIZERS.get(base_language(language), "13a")


def needs_asian_ter(language: str | None) -> bool:
    """Whether TER would otherwise take a whole sentence for one word."""
    return base_language(language) in _ASIAN_TER


def snowball_stemmer(language: str | None) -> str | None:
    return _SNOWBALL_STEMMERS.get(base_language(language))
