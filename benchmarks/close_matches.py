"""Does a memory's close match help, if the model reads it as the previous sentence?

python -m benchmarks.close_matches runs/data/en-de/dev-manuals
"""

import argparse
import tempfile
from pathlib import Path

import polib
from sacrebleu.metrics import BLEU, CHRF

from docmt_tf import Translator
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.documents import Hint, Translated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="every second page is the memory of the others")
    parser.add_argument("--model", default="en-de")
    flags = parser.parse_args()
    pages = list(read_corpus(CorpusFiles(*(Path(f"{flags.corpus}.{x}") for x in ("en", "de")))))
    translator, catalogue = Translator.load(flags.model, formality="formal"), polib.POFile()
    for page in pages[1::2]:
        pairs = zip(page.source, page.target, strict=True)
        catalogue.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    with tempfile.NamedTemporaryFile(suffix=".po") as file:
        catalogue.save(file.name)
        memory = translator.memory(translation_memory=file.name)
    plain, helped, references = [], [], []
    for page in pages[::2]:
        known = list(map(Translated, page.source, page.target))
        for at, sentence in enumerate(page.source):
            if isinstance(match := next(memory.hinted([sentence])), Hint):
                before = known[max(at - 3, 0) : at]
                plain.append([*before, sentence])
                helped.append([*before, Translated(match, match.target), sentence])
                references.append(page.target[at])
    for name, documents in ("Without", plain), ("With the match", helped):
        found = [document[-1] for document in translator.translate(documents)]
        bleu, chrf = (x.corpus_score(found, [references]).score for x in (BLEU(), CHRF()))
        print(f"{name}: {len(found)} sentences, BLEU {bleu:.1f}, chrF {chrf:.1f}")


if __name__ == "__main__":
    main()
