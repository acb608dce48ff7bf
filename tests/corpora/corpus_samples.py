"""Writes small corpora for the tests to read."""

from docmt_tf.corpora.corpus import CorpusFiles, read_corpus


def write_corpus(folder, source, target=None, docids=None, *, sentences_only=False):
    """The files have no extensions, so only their content can show their format."""
    paths = {}
    for name, content in {"source": source, "target": target, "docids": docids}.items():
        if content is not None:
            paths[name] = folder / name
            paths[name].write_bytes(content.encode() if isinstance(content, str) else content)
    return CorpusFiles(**paths, sentences_only=sentences_only)


def pairs(files, **options):
    """Each document as a list of (source, target)."""
    documents = read_corpus(files, **options)
    return [list(zip(document.source, document.target, strict=True)) for document in documents]


def ids(files):
    return [document.id for document in read_corpus(files)]
