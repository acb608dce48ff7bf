import tempfile
from collections.abc import Callable

import ctranslate2
import transformers
from protocol import WARM_UP, serve


def load(
    model: str, prefix: str, compute_type: str, batch_size: int, workers: int, beam_size: int
) -> Callable:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(model).convert(folder, force=True)
        translator = ctranslate2.Translator(
            folder, compute_type=compute_type, inter_threads=workers, intra_threads=2 // workers
        )

    def translate(documents: list[list[str]]) -> list[str]:
        ids = tokenizer([prefix + line for lines in documents for line in lines])["input_ids"]
        tokens = list(map(tokenizer.convert_ids_to_tokens, ids))
        results = translator.translate_batch(tokens, beam_size=beam_size, max_batch_size=batch_size)
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    translate(WARM_UP)
    return translate


serve(load)
