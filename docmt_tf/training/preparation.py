"""From a job's files and flags to a blueprint and a training set."""

import dataclasses
import functools
import itertools
import logging
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from docmt_tf.config import ModelConfig
from docmt_tf.corpora.corpus import reader_options
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.vocabulary_training import learn_shortlist, missing_letters, train_vocabulary
from docmt_tf.glossaries.glossary import Glossary
from docmt_tf.languages.record import language_of
from docmt_tf.limits import check_memory_size
from docmt_tf.models.run_folder import Blueprint
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.translation_model import NO_ADAPTER
from docmt_tf.options import require
from docmt_tf.storage import atomic
from docmt_tf.storage.disk_cache import Cache, entry_name
from docmt_tf.storage.text_file import read_lines
from docmt_tf.training.examples import token_cache
from docmt_tf.training.examples.annotation import BY_RULE, Annotation
from docmt_tf.training.examples.token_cache import TokenizedCorpus
from docmt_tf.training.examples.training_set import TrainingSet
from docmt_tf.training.job import TrainingJob

_log = logging.getLogger(__name__)


class Preparation:
    def __init__(self, job: TrainingJob) -> None:
        self._job, self._cache = job, Cache(job.cache_dir)
        reading = reader_options(job.flags)
        self._keys = [token_cache.content_key(files, reading) for files in job.corpora]

    @property
    def corpus_keys(self) -> list[str]:
        return [key.hex() for key in self._keys]

    def blueprint(self, start: StoredModel | None) -> Blueprint:
        job, setup, flags = self._job, self._job.setup, self._job.flags
        if start is None:
            planned = Blueprint(ModelConfig().updated(flags), self._new_vocabulary(), NO_ADAPTER)
        else:
            begun = start.config  # Its context may change.
            conflicts = begun.network.conflicts(flags) + begun.language_conflicts(flags)
            require(not conflicts, f"--model={job.start} does not fit {', '.join(conflicts)}.")
            planned = Blueprint.starting_from(start, flags, setup.added_letters, setup.adapter_rank)
        config = planned.config
        vocabulary = self._with_letters(planned.vocabulary) if start else planned.vocabulary
        job.config.check_against(config.context)
        require(
            job.config.context_discount or config.search.target_context == "force",
            "With --context_discount=0 a model never learns to write its context: "
            "use --target_context=force.",
        )
        if setup.shortlist_from:
            lines = itertools.chain.from_iterable(map(read_lines, setup.shortlist_paths))
            vocabulary = learn_shortlist(vocabulary, lines)
        annotations = self._annotations(config)
        if pieces := [piece for annotation in annotations for piece in annotation.pieces]:
            controls = (value for annotation in annotations for value in annotation.controls)
            config = dataclasses.replace(
                config, controls=tuple(sorted({*config.controls, *controls}))
            )
            vocabulary = vocabulary.extended(pieces)
        return dataclasses.replace(planned, config=config, vocabulary=vocabulary)

    def training_set(
        self, blueprint: Blueprint, teacher_shares: Sequence[float] = ()
    ) -> TrainingSet:
        job, vocabulary, context = self._job, blueprint.vocabulary, blueprint.config.context
        corpora = []
        annotations = self._annotations(blueprint.config)
        for files, key, annotation in zip(job.corpora, self._keys, annotations, strict=True):
            require(
                set(annotation.pieces) <= vocabulary.ids.keys(),
                f"{job.model_dir} began without these --train_controls or --train_glossary: give "
                "it as --model, with a new --model_dir.",
            )
            write = functools.partial(
                token_cache.write_tokens, job.read(files), vocabulary, annotation=annotation
            )
            key += vocabulary.fingerprint() + annotation.key
            folder = self._cache.files(entry_name(key), write, f"tokens of {files.name}")
            corpora.append(TokenizedCorpus.open(files.name, folder))
        sentences = TrainingSet(
            corpora, job.weights, context, job.config.max_length, teacher_shares or job.distillation
        )
        for line in sentences.describe():
            _log.info("%s", line)
        if context.has_memory:
            check_memory_size(np.diff(sentences.document_bounds).max())
        return sentences

    def _annotations(self, config: ModelConfig) -> list[Annotation]:
        job, languages = self._job, config.language_pair
        require(
            BY_RULE not in job.controls or language_of(config.target_language).forms,
            f"--train_controls={BY_RULE} has rules for --target_language=de and fr only. Divide "
            "the corpus in two, and give --train_controls=formal,informal.",
        )
        glossaries = {
            name: Glossary.load(name, *languages, job.flags.get("encoding"))
            for name in set(job.glossaries) - {""}
        }
        rows = itertools.zip_longest(job.corpora, job.controls, job.glossaries, fillvalue="")
        return [Annotation(control, glossaries.get(name), languages) for _, control, name in rows]

    def _with_letters(self, vocabulary: Vocabulary) -> Vocabulary:
        """Those that the translations need."""
        job = self._job
        targets = (s for files in job.corpora for d in job.read(files) for s in d.target)

        def write(folder: Path) -> None:
            atomic.write_text(folder / "letters.txt", missing_letters(vocabulary, targets))

        key = b"letters" + b"".join(self._keys) + vocabulary.fingerprint()
        folder = self._cache.files(entry_name(key), write, "list of letters")
        if letters := (folder / "letters.txt").read_text(encoding="utf-8"):
            _log.warning(
                "%s cannot write %d letter(s) of the translations, which are added and must be "
                "learnt from this corpus: %s",
                job.start,
                len(letters),
                textwrap.shorten(" ".join(letters), 200),
            )
        return vocabulary.extended(letters)

    def _new_vocabulary(self) -> Vocabulary:
        setup = self._job.setup
        options = setup.vocabulary_size, setup.vocabulary_type, setup.vocabulary_threshold
        folder = self._cache.files(
            entry_name(b"".join(self._keys) + repr(options).encode()),
            lambda folder: train_vocabulary(self._all_sentences, *options).save(folder),
            "vocabulary",
        )
        return Vocabulary.load(folder)

    def _all_sentences(self) -> Iterator[str]:
        for files in self._job.corpora:
            for document in self._job.read(files):
                yield from document.source
                yield from document.target
