"""What metrics need to know about a target language."""

import logging
from collections.abc import Sequence

import regex

from docmt_tf.languages.codes import base_language

# sacrebleu's defaults for Japanese and Korean need MeCab, which few machines have.
_BLEU_TOKENIZERS = {"zh": "zh", "ja": "char", "ko": "char"}
# The scripts that have no spaces between words, and a language of each.
_UNSPACED = {
    "zh": r"\p{Han}",
    "ja": r"\p{Han}\p{Hiragana}\p{Katakana}",
    "th": r"\p{Thai}",
    "lo": r"\p{Lao}",
    "km": r"\p{Khmer}",
    "my": r"\p{Myanmar}",
    "bo": r"\p{Tibetan}",
}
_SAMPLE_CHARACTERS = 100_000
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


_log = logging.getLogger(__name__)


def as_written(language: str | None, references: Sequence[str]) -> str | None:
    """`language`, unless it is none that we know to lack spaces, and the references lack them."""
    if base_language(language) in _UNSPACED:
        return language
    letters = regex.sub(r"\P{L}+", "", "".join(references)[:_SAMPLE_CHARACTERS])
    counts = {
        code: len(regex.findall(f"[{script}]", letters)) for code, script in _UNSPACED.items()
    }
    counts["ja"] *= counts["ja"] > 1.1 * counts["zh"]  # Chinese quotes some kana too.
    commonest = max(counts, key=counts.__getitem__)
    # Latin names take several letters for what is one character here.
    return commonest if counts[commonest] > len(letters) / 3 else language


def settled(language: str | None, references: Sequence[str]) -> str | None:
    """`as_written`, with a word to the user where a score needs one."""
    written = as_written(language, references)
    if written != language:
        _log.warning(
            "The references' script has no spaces, so BLEU uses the tokenizer %s, as for "
            "--target_language=%s.",
            *(bleu_tokenizer(written), written),
        )
    return written


def bleu_tokenizer(language: str | None) -> str:
    code = base_language(language)
    return _BLEU_TOKENIZERS.get(code, "char" if code in _UNSPACED else "13a")


def needs_asian_ter(language: str | None) -> bool:
    """Whether TER would otherwise take a whole sentence for one word."""
    return base_language(language) in _ASIAN_TER


def needs_character_ter(language: str | None) -> bool:
    """Likewise, in a script that sacrebleu's Asian normalisation does not split."""
    return base_language(language) in _UNSPACED.keys() - _ASIAN_TER


def snowball_stemmer(language: str | None) -> str | None:
    return _SNOWBALL_STEMMERS.get(base_language(language))
