"""Does a memory's close match help, if the model reads it as the previous sentence?

python -m benchmarks.close_matches runs/data/en-de/dev-manuals
"""

import argparse
import difflib
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF

from docmt_tf import Translated, Translator
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus

LEAST_LIKENESS, FEWEST_WORDS = 0.7, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="each page's memory is the other pages")
    parser.add_argument("--model", default="en-de")
    flags = parser.parse_args()
    pages = list(read_corpus(CorpusFiles(*(Path(f"{flags.corpus}.{x}") for x in ("en", "de")))))
    rows = [
        (at, Translated(*pair))
        for at, page in enumerate(pages)
        for pair in zip(page.source, page.target, strict=True)
    ]
    plain, helped, references = [], [], []
    for number, (page, sentence) in enumerate(rows):
        others = {tuple(x.split()): x for at, x in rows if at != page}
        if len(words := tuple(sentence.split())) < FEWEST_WORDS or words in others:
            continue
        for match in difflib.get_close_matches(words, others, 1, LEAST_LIKENESS):
            before = [x for at, x in rows[max(number - 3, 0) : number] if at == page]
            plain.append([*before, str(sentence)])
            helped.append([*before, others[match], str(sentence)])
            references.append(sentence.target)
    translator = Translator.load(flags.model, formality="formal")
    for name, documents in ("Without", plain), ("With the match", helped):
        found = [document[-1] for document in translator.translate(documents)]
        bleu, chrf = (x.corpus_score(found, [references]).score for x in (BLEU(), CHRF()))
        print(f"{name}: {len(found)} sentences, BLEU {bleu:.1f}, chrF {chrf:.1f}")


if __name__ == "__main__":
    main()
