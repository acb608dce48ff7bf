"""The modes. Each imports what it needs when it runs, so that none pays for another's imports."""

import functools
import itertools
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from docmt_tf.cli.back_translation import back_translate
from docmt_tf.cli.command import Command
from docmt_tf.cli.inputs import Inputs
from docmt_tf.cli.interruption import stopping_promptly
from docmt_tf.cli.systems import HypothesesFolder, SystemName
from docmt_tf.cli.translation import run_translation
from docmt_tf.config import ModelChanges, SearchConfig
from docmt_tf.evaluation.provenance import decoding_settings, format_settings
from docmt_tf.evaluation.segments import Documents, warn_of_missing
from docmt_tf.glossaries.glossary import Glossary
from docmt_tf.options.engine import INT8
from docmt_tf.options.request import RequestOptions
from docmt_tf.options.settings import Settings
from docmt_tf.runtime import import_tensorflow
from docmt_tf.storage.locations import default_cache_dir, locate
from docmt_tf.storage.output_file import write_lines, write_output
from docmt_tf.translator import Translator

_log = logging.getLogger(__name__)


class Modes:
    """Runs a command's modes in order. They share one loaded model and one metrics file."""

    def __init__(
        self,
        command: Command,
        given: Settings | Mapping[str, Any],
        model: Any = None,
        prints: bool = True,
    ) -> None:
        """`model`, a Keras model or a `Translator`, takes the place of --model."""
        self._model, self._prints = model, prints
        self.command = command
        self._settings = Settings.of(given)
        self.metrics: dict[str, Any] = {}
        self._is_chief = True
        self._has_named_device = False
        self._inputs = Inputs(command)

    def run(self) -> None:
        self._inputs.check(self._settings)
        for mode in self.command.mode:
            if self._is_chief:
                getattr(self, mode)()

    def align(self) -> None:
        from docmt_tf.alignment.align_files import AlignOptions, align_files

        command, settings, translate = self.command, self._settings, None
        with stopping_promptly(lambda: "Stopped."):
            # Training must set up the devices itself, and find the same corpus when it resumes.
            if (command.server or command.model_to_use) and "train" not in command.mode:
                translator = self._translator
                settings, translate = self._settings_for(translator), translator.translate
            options = AlignOptions(input_format=command.input_format, **settings.reader_options)
            align_files(command.input, command.output, options, translate)

    def train(self) -> None:
        import_tensorflow()
        from docmt_tf.training.cluster import Cluster
        from docmt_tf.training.job import TrainingJob
        from docmt_tf.training.trainer import train

        command, cluster = self.command, Cluster()
        if cluster.is_chief:
            back_translate(command, self._cache_dir)
        cluster.anyone(False)  # Waits for the chief.
        job = TrainingJob(
            model_dir=Path(command.model_dir or ""),
            corpora=command.training_corpora(),
            settings=self._settings,
            weights=command.training_weights(),
            dev=command.dev_corpus(),
            start=command.model,
            cache_dir=self._cache_dir,
            distillation=command.distillation_shares(),
            controls=command.training_controls(),
            glossaries=command.training_glossaries(),
            splits_paragraphs=self._splits_paragraphs,
        )
        train(job, cluster, self._export_model if job.config.export_best else None)
        self._is_chief = cluster.is_chief

    def translate(self) -> None:
        def load() -> tuple[Translator, dict[str, Any], ModelChanges]:
            translator = self._translator
            return translator, self._request_for(translator), self._settings_for(translator).model

        run_translation(self.command, self._settings.model, self._cache_dir, load)

    def evaluate(self) -> None:
        from docmt_tf.evaluation.cxmi import cxmi
        from docmt_tf.evaluation.metrics import evaluate, format_metrics

        command, translator = self.command, self._translator
        settings = self._settings_for(translator)
        test_set = self._inputs.test_set(settings)
        hypotheses, record = self._translated(translator, self._model_name, test_set.sources)
        if command.output != "-":
            write_lines(self.command.output, itertools.chain(*hypotheses))
        metrics = evaluate(
            hypotheses,
            test_set.references,
            target_language=settings.model.target_language,
            meteor=command.meteor,
        )
        if command.cxmi:
            alone = translator.without_context()
            metrics |= cxmi(test_set.documents, translator.score, alone.score, with_margins=True)
        self._report(metrics, format_metrics(metrics), record)

    def score(self) -> None:
        test_set = self._inputs.test_set(self._settings_for(self._translator))
        warn_of_missing(test_set.targets)
        scores = itertools.chain(*self._translator.score(test_set.documents))
        pairs = zip(scores, itertools.chain(*test_set.targets), strict=True)
        write_lines(self.command.output, (f"{x:.6f}" if text else "nan" for x, text in pairs))

    def contrastive(self) -> None:
        from docmt_tf.evaluation.contrastive import (
            evaluate_contrastive,
            format_contrastive,
            format_scores,
        )
        from docmt_tf.evaluation.written import evaluate_written, format_written

        translator, config = self._translator, self._translator.config
        score = alone = functools.cache(translator.score_candidates)
        if config.search.use_context and not config.search.window(config.context).is_sentence_level:
            alone = functools.cache(translator.without_context().score_candidates)
        result = evaluate_contrastive(
            self._inputs.contrastive_items,
            lambda items: score(tuple(items)),
            lambda items: alone(tuple(items)),
        )
        command, items = self.command, tuple(self._inputs.contrastive_items)
        if command.output != "-" and not {"translate", "evaluate", "score"} & set(command.mode):
            write_output(command.output, format_scores(items, score(items)))
        lines = [format_contrastive(result).rstrip("\n")]
        if command.written:
            result["written"] = evaluate_written(items, translator.translate)
            lines.append(format_written(result["written"]))
        record = self._record(translator, self._model_name, self._request_for(translator))
        if not command.written:
            del record["formality"]  # Scoring asks for no form of address.
        self._report(result, "\n".join(lines), record)

    def compare(self) -> None:
        from docmt_tf.evaluation.comparison import compare, format_comparison
        from docmt_tf.evaluation.hypotheses import System, read_hypotheses
        from docmt_tf.evaluation.report import render_report
        from docmt_tf.evaluation.segment_scores import read_segment_scores

        command = self.command
        names = list(map(SystemName.parse, command.systems))
        # One model is loaded at a time. The first one says what the languages are.
        load = functools.lru_cache(1)(lambda at: self._load(names[at].model, names[at].flags))
        first_model = next((at for at, name in enumerate(names) if not name.is_file), None)
        settings = self._settings if first_model is None else self._settings_for(load(first_model))
        test_set = self._inputs.test_set(settings)
        segment_scores = read_segment_scores(
            (Path(name.strip()) for name in command.segment_scores),
            [name.text for name in names],
            sum(map(len, test_set.sources)),
            command.encoding,
        )
        folder = HypothesesFolder(command.hypotheses_dir, names) if command.hypotheses_dir else None
        if folder:
            folder.write(folder.source, test_set.sources)
            folder.write(folder.reference, test_set.targets)
        systems = []
        for at, name in enumerate(names):
            if name.is_file:
                found = read_hypotheses(Path(name.model), test_set.sources, command.encoding)
                record = {"file": name.model}
            else:
                found, record = self._translated(load(at), name.model, test_set.sources, name.flags)
            if folder:
                folder.write(folder.systems[at], found)
            systems.append(System(name.text, found, record))
        result = compare(
            systems,
            test_set.references,
            target_language=settings.model.target_language,
            meteor=command.meteor,
            segment_scores=segment_scores,
        )
        if command.report:
            write_output(command.report, render_report(result, test_set.documents, systems))
        self._report(result, format_comparison(result))

    def export(self) -> None:
        self._translator.export(self.command.export_dir or "")

    @property
    def _model_name(self) -> str | None:
        return self.command.server or self.command.model_to_use

    @property
    def _splits_paragraphs(self) -> bool:
        return self.command.input_format != "lines"

    @functools.cached_property
    def _translator(self) -> Translator:
        command = self.command
        name = self._model_name or ""
        if isinstance(self._model, Translator):
            translator = self._model
        elif command.server:
            translator = Translator.connect(name)
        else:
            translator = self._load(name if self._model is None else self._model)
        translator.check_settings(self._settings.model, name or "The model")
        return translator

    def _load(self, model: Any, own_flags: Mapping[str, Any] | None = None) -> Translator:
        import_tensorflow()
        from docmt_tf import devices

        engine = self._settings.engine.updated(own_flags or {})
        translator = Translator.load(
            model,
            source_language=self.command.source_language,
            target_language=self.command.target_language,
            weights=self.command.weights,
            cache_dir=self._cache_dir,
            precision=INT8 if engine.precision == INT8 else "float32",  # Also after bfloat16.
            decode_workers=engine.decode_workers,
            **{**self._settings.model.search.values, **SearchConfig.select(own_flags or {})},
        )
        if not self._has_named_device:
            self._has_named_device = True
            is_int8 = engine.precision == INT8
            device = "/CPU:0" if is_int8 else devices.default_device()
            _log.info("Running on %s.", devices.describe([device]))
            if "train" not in self.command.mode and not is_int8:
                devices.warn_of_unused_gpu()
        return translator

    @property
    def _cache_dir(self) -> Path:
        return Path(self.command.cache_dir or default_cache_dir())

    def _settings_for(self, translator: Translator) -> Settings:
        return self._settings.in_languages_of(translator.config)

    def _request_for(
        self, translator: Translator, own_flags: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        request = {**self._settings.request.values, **RequestOptions.select(own_flags or {})}
        model = self._settings_for(translator).model
        if "glossary" in request:
            languages = model.source_language, model.target_language
            request["glossary"] = Glossary.of(
                request["glossary"], *languages, encoding=self.command.encoding
            )
        return request

    def _translated(
        self,
        translator: Translator,
        name: str | None,
        sources: Documents,
        own_flags: Mapping[str, Any] | None = None,
    ) -> tuple[Documents, dict[str, Any]]:
        """A translation of each line of a test set, and the settings that made them."""
        from docmt_tf.evaluation.segments import Paragraphs

        request = self._request_for(translator, own_flags)
        language = self._settings_for(translator).model.source_language
        paragraphs = Paragraphs(sources, language, self._splits_paragraphs)
        if paragraphs.split_lines:
            _log.info(
                "%d line(s) are paragraphs, which are translated sentence by sentence. "
                "--input_format=lines keeps them whole.",
                paragraphs.split_lines,
            )
        found = paragraphs.translated(functools.partial(translator.translate, **request))
        record = self._record(translator, name, request) | {"split_lines": paragraphs.split_lines}
        glossary = {**self._settings.request.values, **(own_flags or {})}.get("glossary")
        if isinstance(glossary, str):
            record["glossary"] = f"{glossary} ({record['glossary']})"
        return found, record

    @staticmethod
    def _record(
        translator: Translator, name: str | None, request: dict[str, Any]
    ) -> dict[str, Any]:
        """Asks the translator and not the flags, since a caller may have loaded it."""
        network = translator._model
        if name and not network and Path(name).exists():
            name = locate(name).path  # Of an export's versions, the one that was used.
        return {
            "model": name,
            "weights": network.origin if network else "exported",
            "precision": INT8 if network and network.int8 else "float32",
            **decoding_settings(translator.config, translator._request(request)),
        }

    def _export_model(self, model: Any) -> None:
        from docmt_tf.serving.export import export_model

        search = self._settings.model.search.applied_to(model.config.search)
        export_model(model, search, Path(self.command.export_dir or ""))

    def _report(
        self, metrics: dict[str, Any], table: str, record: dict[str, Any] | None = None
    ) -> None:
        if record:
            table = f"{table.rstrip()}\n\nSettings: {format_settings(record)}"
            metrics |= {"settings": self.metrics.get("settings", {}) | record}
        if self._prints:
            write_output("-", table.rstrip("\n") + "\n")
        self.metrics |= metrics
        if self.command.metrics_file:
            text = json.dumps(self.metrics, indent=2, ensure_ascii=False)
            write_output(self.command.metrics_file, text + "\n")
