"""METEOR from NLTK, with exact and stem matches.

The synonym stage is left out: WordNet is English only and a separate download, so the score
would depend on the machine.
"""

import importlib.util
import statistics
from collections.abc import Sequence

from sacrebleu.metrics import BLEU

from docmt_tf.errors import UserError
from docmt_tf.evaluation import tokenizers
from docmt_tf.evaluation.bootstrap import reference_count
from docmt_tf.evaluation.segments import ReferenceLines


def require_meteor() -> None:
    """Fails if NLTK is missing; worth calling before a long translation."""
    if importlib.util.find_spec("nltk") is None:
        raise UserError("--meteor needs NLTK, the extra `meteor`: run `pip install nltk`.")


class Meteor:
    """The mean of the sentences' scores, each against its best reference, from 0 to 100."""

    def __init__(self, references: ReferenceLines, target_language: str | None) -> None:
        require_meteor()
        from nltk.stem.snowball import SnowballStemmer

        self._references = references
        self._tokenizer = BLEU(tokenize=tokenizers.bleu_tokenizer(target_language)).tokenizer
        self._stemmer_name = tokenizers.snowball_stemmer(target_language)
        self._stemmer = SnowballStemmer(self._stemmer_name) if self._stemmer_name else _NoStems()

    def score(self, hypotheses: Sequence[str]) -> float:
        references = zip(*self._references, strict=True)
        return 100 * statistics.fmean(map(self._sentence_score, hypotheses, references))

    def signature(self) -> str:
        import nltk

        stemmer = f"snowball-{self._stemmer_name}" if self._stemmer_name else "no"
        count = reference_count(self._references)
        return (
            f"nrefs:{count if count > 0 else 'var'}|case:lc|tok:{self._tokenizer.signature()}"
            f"|stem:{stemmer}|synonyms:no|average:sentence|nltk:{nltk.__version__}"
        )

    def _sentence_score(self, hypothesis: str, references: Sequence[str | None]) -> float:
        from nltk.translate.meteor_score import meteor_score

        return meteor_score(
            [self._tokenizer(reference).split() for reference in references if reference],
            self._tokenizer(hypothesis).split(),
            stemmer=self._stemmer,
            wordnet=_NoSynonyms(),
        )


class _NoStems:
    def stem(self, word: str) -> str:
        return word


class _NoSynonyms:
    def synsets(self, word: str) -> tuple[()]:
        return ()
