"""What a model is. This is saved with it, so later modes need no training flags."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from docmt_tf.languages.codes import same_language
from docmt_tf.languages.record import language_of
from docmt_tf.options import Flags, Options, option, require
from docmt_tf.registry import CONTEXTS, NETWORKS

FORMAL, INFORMAL = "formal", "informal"


@dataclasses.dataclass(frozen=True)
class NetworkConfig(Options):
    """The network"""

    architecture: str = option("transformer", "The kind of network.", choices=NETWORKS)
    width: int = option(512, "Size of embeddings and hidden states.", least=2)
    encoder_layers: int = option(6, "Depth of the encoder.", least=1)
    decoder_layers: int = option(6, "Depth of the decoder.", least=1)
    heads: int = option(8, "Attention heads of a Transformer.", least=1)
    feed_forward_width: int = option(2048, "Inner size of a Transformer block.", least=1)
    attention_width: int = option(256, "Size of a recurrent network's attention.", least=1)
    tie_embeddings: str = option(
        "all",
        "Which of the source, target and output embeddings are one matrix.",
        choices=("all", "inputs", "none"),
    )

    # Where pretrained Transformers differ from our own.
    head_width: int | None = None
    norm: str = "layer"  # or "rms"
    norm_first: bool = True
    norm_epsilon: float = 1e-6
    positions: str = "sinusoidal"  # or "sines_first", "fairseq", "learned" or "relative"
    relative_buckets: int = 32
    relative_distance: int = 128
    activation: str = "relu"
    gated: bool = False
    use_bias: bool = True
    scale_embeddings: bool = True
    output_scale: float = 1.0
    learned_positions: int = 0  # How many there are.
    embedding_norm: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.width % 2 == 0, f"--width={self.width} must be even.")
        if self.is_transformer and self.head_width is None:
            require(
                self.width % self.heads == 0,
                f"--width={self.width} must be a multiple of --heads={self.heads}.",
            )

    @property
    def is_transformer(self) -> bool:
        return NETWORKS.family(self.architecture) == "transformer"

    @property
    def has_absolute_positions(self) -> bool:
        return self.is_transformer and self.positions != "relative"

    @property
    def has_sinusoidal_positions(self) -> bool:
        return self.has_absolute_positions and self.positions != "learned"


@dataclasses.dataclass(frozen=True)
class ContextConfig(Options):
    """The context that a model reads"""

    context: str = option(
        "concat",
        "How context enters: joined by BREAK, carried in the neighbours' keys and values, through "
        "a second encoder, as a summary of the previous sentences, or from document memories "
        "(which combine with a window).",
        choices=CONTEXTS,
    )
    source_prev: int = option(0, "Previous source sentences in the window.", least=0, most=16)
    source_next: int = option(0, "Next source sentences in the window.", least=0, most=16)
    target_prev: int = option(0, "Previous target sentences in the window.", least=0, most=16)
    context_gap: int = option(
        0,
        "A joined window leaves out a previous sentence if so many source tokens lie between it "
        "and the current one, as a pronoun seldom skips that much. 0 leaves none out.",
        least=0,
    )
    aligned_attention: bool = option(
        False,
        "A Transformer's target sentences attend to their own source sentence only, so context "
        "flows through self-attention and a neighbour is never translated by mistake.",
    )
    memory: str = option(
        "both", "The memories of --context=memory.", choices=("source", "target", "both")
    )
    memory_to: str = option(
        "context",
        "Where memory reads enter: the decoder's input, its logits, or the features that those are "
        "made from, which suits a pretrained model.",
        choices=("context", "output", "features"),
    )
    sentence_positions: bool = option(
        False,
        "Sinusoidal positions start anew in each sentence of a window, so that the current one "
        "stands where a sentence model has learnt to find it.",
    )
    mean_cells: bool = option(
        False,
        "An RNN's target memory holds the mean of each sentence's decoder states, as a "
        "Transformer's does. The last state has mostly forgotten the sentence's nouns.",
    )
    memory_distances: bool = option(
        False,
        "A memory read learns a bias for each distance, so that it can find the sentence before.",
    )
    carry_tokens: int = option(
        64,
        "--context=carry sees at most so many tokens of the previous sentences, and half as many "
        "of the next ones.",
        least=2,
        most=1024,
    )
    carry_layers: int | None = option(
        None,
        "With --context=carry, only so many of the decoder's top layers attend to the previous "
        "translations, which makes each step cheaper. Unset: the upper third.",
        least=1,
    )

    def carrying_layers(self, decoder_layers: int) -> int:
        return (
            min(self.carry_layers or math.ceil(decoder_layers / 3), decoder_layers) * self.carries
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.has_window or not self.carries,
            "--context=carry has no neighbours to attend to: set --source_prev=3 --source_next=1 "
            "--target_prev=3, as configs/finetune/carry.cfg does.",
        )
        if self.context == "multi_source":
            require(
                self.source_prev or self.source_next,
                "--context=multi_source gives its second encoder nothing to read: "
                "set --source_prev=1.",
            )
        if self.context == "hierarchical":
            require(
                self.source_prev and not self.source_next,
                "--context=hierarchical summarises previous sentences only: "
                "set --source_prev (3 in the paper) and no --source_next.",
            )

    @property
    def sentences_before(self) -> int:
        return max(self.source_prev, self.target_prev)

    @property
    def has_window(self) -> bool:
        return bool(self.sentences_before or self.source_next)

    @property
    def carries(self) -> bool:
        """Whether a sentence's states depend on its neighbours', and so on a chain of them."""
        return CONTEXTS.family(self.context) == "carry"

    @property
    def slots(self) -> tuple[int, int, int]:
        """Of a window: for previous sources, next sources and previous targets."""
        if self.carries:  # A translation is read against its own source.
            return self.sentences_before, self.source_next, self.sentences_before
        return self.source_prev, self.source_next, self.target_prev

    @property
    def has_memory(self) -> bool:
        """Whether it reads whole documents."""
        return CONTEXTS.family(self.context) == "memory"

    @property
    def is_sentence_level(self) -> bool:
        return not (self.has_memory or self.has_window)


JOINED_WINDOW = ContextConfig(source_prev=1, target_prev=1)  # What a sentence model can score with.


@dataclasses.dataclass(frozen=True)
class SearchConfig(Options):
    """Decoding (a model remembers the values that it was trained with)"""

    beam_size: int = option(4, "Hypotheses kept for each sentence.", least=1, most=64)
    beam_margin: float = option(
        0.0,
        "Drop a hypothesis that falls so many nats behind the best one; 0 drops none.",
        least=0,
    )
    length_penalty: float = option(
        1.0, "Hypotheses rank by log-probability / length^this.", least=0, most=4
    )
    target_context: str = option(
        "force",
        "Force the translations already made, or generate the previous ones again.",
        choices=("force", "generate"),
    )
    block_size: int = option(
        16,
        "With forced target context, blocks of this many sentences are translated side by side.",
        least=1,
        most=10_000,
    )
    max_passes: int = option(
        2, "Most passes of a target memory over a document, the draft included.", least=1, most=20
    )
    use_context: bool = option(True, "--nouse_context translates each sentence alone.")
    max_context: int | None = option(
        None, "Show a window model at most this many sentences on either side.", least=0
    )
    shortlist: bool = option(True, "Restrict the output vocabulary, if the model has a shortlist.")
    decode_batch_size: int = option(64, "Sentences searched together.", least=1)
    repair: bool = option(
        True,
        "Rewrite what models misread, such as capitals, and try a doubtful sentence again. "
        "--norepair keeps the search's own result, and only reports its problems.",
    )
    phrasebook: bool = option(
        False,
        'Gives a stock line, such as "Sign out" or "[door slams]", its listed translation. It is '
        "on in the bundled models, but not in a run that starts from one, nor with --norepair.",
    )
    joined_context: bool = option(
        False,
        "Lets a sentence model use the sentence before, with no training: where a pronoun may "
        "refer to it, the hypotheses are ranked by their score after it and its translation.",
    )
    sample_top: int = option(
        0,
        "Draw each piece from this many of the likeliest, in place of a beam search; 0 searches.",
        least=0,
        most=1000,
    )
    sample_temperature: float = option(1.0, "Below 1, draws keep closer to the best.", least=0.01)
    sample_seed: int = option(1, "Another seed gives other draws.", least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            not (self.sample_top and self.joined_context),
            "--joined_context ranks several hypotheses, and --sample_top draws only one.",
        )

    @property
    def could_join(self) -> bool:
        return self.use_context and self.max_context != 0 and not self.sample_top

    @property
    def joins(self) -> bool:
        return self.joined_context and self.could_join

    @property
    def width(self) -> int:
        """Of the widest beam."""
        return 1 if self.sample_top else self.beam_size * (3 if self.joins else 1)

    def window(self, context: ContextConfig) -> ContextConfig:
        """The neighbours that bear on a translation."""
        if context.carries and not self.chains(context):
            return ContextConfig()  # Even empty slots would be read as a chain.
        return JOINED_WINDOW if self.joins else context

    def forces(self, context: ContextConfig) -> bool:
        """Whether a sentence must wait for the translation before it."""
        reads_targets = self.use_context and context.target_prev and self.max_context != 0
        return self.joins or bool(reads_targets and self.target_context == "force")

    def chains(self, context: ContextConfig) -> bool:
        return context.carries and self.use_context and self.max_context != 0

    def goes_in_blocks(self, context: ContextConfig) -> bool:
        """Whether a translation depends on where its block begins."""
        return self.forces(context) or self.chains(context)

    def reads_memory(self, context: ContextConfig) -> bool:
        return self.use_context and context.has_memory


@dataclasses.dataclass(frozen=True)
class HubModel:
    """A model on the Hugging Face hub, pinned by the SHA-256 of each of its files."""

    id: str
    revision: str
    checksums: dict[str, str]


@dataclasses.dataclass(frozen=True)
class ModelConfig:
    network: NetworkConfig = dataclasses.field(default_factory=NetworkConfig)
    context: ContextConfig = dataclasses.field(default_factory=ContextConfig)
    search: SearchConfig = dataclasses.field(default_factory=SearchConfig)
    source_language: str | None = None
    target_language: str | None = None
    controls: tuple[str, ...] = ()  # The values of --control that it was trained with.

    def __post_init__(self) -> None:
        context = self.context
        if CONTEXTS.family(context.context) in ("multi_source", "hierarchical"):
            require(
                NETWORKS.family(self.network.architecture) in ("bilstm", "gru"),
                f"--context={context.context} extends a recurrent network: use "
                "--architecture=bilstm or gru, or --context=concat with the Transformer.",
            )
        require(
            self.network.is_transformer or not context.carries,
            "--context=carry applies to the Transformer only.",
        )
        require(
            self.network.is_transformer or not context.aligned_attention,
            "--aligned_attention applies to the Transformer only.",
        )
        require(
            self.network.has_sinusoidal_positions or not context.sentence_positions,
            "--sentence_positions applies to a Transformer with sinusoidal positions only: "
            "not to T5, mBART or a recurrent network.",
        )
        require(
            not self.search.joined_context
            or (context.is_sentence_level and self.network.is_transformer),
            "--joined_context is for a Transformer that translates single sentences, such as a "
            "pretrained one. A model with a window or a memory reads its context without it.",
        )
        if self.search.target_context == "generate":
            require(
                context.target_prev <= context.source_prev,
                f"--target_context=generate with --target_prev={context.target_prev} and "
                f"--source_prev={context.source_prev} would have to translate sentences that "
                "it cannot see: raise --source_prev, or use --target_context=force.",
            )

    def updated(self, given: Flags) -> "ModelConfig":
        config = ModelConfig(
            self.network.updated(given),
            self.context.updated(given),
            self.search.updated(given),
            given.get("source_language", self.source_language),
            given.get("target_language", self.target_language),
            self.controls,
        )
        for name in ("memory", "memory_to", "memory_distances", "mean_cells"):
            require(
                config.context.has_memory or not given.get(name),
                f"--{name} needs --context=memory.",
            )
        for name in ("carry_tokens", "carry_layers"):
            require(
                config.context.carries or not given.get(name), f"--{name} needs --context=carry."
            )
        require(
            not (config.context.carries and given.get("context_gap")),
            "--context_gap is for a joined window: --carry_tokens limits --context=carry.",
        )
        return config

    @property
    def languages(self) -> dict[str, str]:
        """Those that are known, by the names of their flags."""
        both = {"source_language": self.source_language, "target_language": self.target_language}
        return {name: code for name, code in both.items() if code}

    @property
    def language_pair(self) -> tuple[str | None, str | None]:
        return self.source_language, self.target_language

    @property
    def settles_formality(self) -> bool:
        """Whether it can both write the two forms of address and tell which it wrote."""
        has_rules = bool(language_of(self.target_language).forms)
        return has_rules and {FORMAL, INFORMAL} <= set(self.controls)

    @property
    def follows_formality(self) -> bool:
        """Whether a sentence can take its control from the translations before it.

        A chain's sources are encoded before any is translated.
        """
        return self.settles_formality and not self.context.carries

    @property
    def keeps_names(self) -> bool:
        return self.search.repair and bool(language_of(self.source_language).names)

    def language_conflicts(self, given: Flags) -> list[str]:
        return [
            f"--{name}={given[name]} (it has {code})"
            for name, code in self.languages.items()
            if not same_language(given.get(name) or code, code)
        ]

    def conflicts(self, given: Flags) -> list[str]:
        """Describes the values in `given` that would make this another model."""
        shape = self.network.conflicts(given) + self.context.conflicts(given)
        return shape + self.language_conflicts(given)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "ModelConfig":
        """What an older model's file lacks has its default."""
        return cls(
            NetworkConfig(**stored["network"]),
            ContextConfig(**stored["context"]),
            SearchConfig(**stored["search"]),
            stored["source_language"],
            stored["target_language"],
            tuple(stored.get("controls", ())),
        )
