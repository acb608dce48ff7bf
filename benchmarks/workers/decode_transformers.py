from collections.abc import Callable

import transformers
from protocol import WARM_UP, serve


def load(model: str, prefix: str, batch_size: int) -> Callable:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model)

    def translate(documents: list[list[str]]) -> list[str]:
        lines = [line for document in documents for line in document]
        by_length, translations = sorted(set(lines), key=len), {}
        for start in range(0, len(by_length), batch_size):
            batch = by_length[start : start + batch_size]
            inputs = tokenizer([prefix + line for line in batch], return_tensors="pt", padding=True)
            limit = 2 * inputs["input_ids"].shape[1]
            ids = network.generate(**inputs, num_beams=4, max_new_tokens=limit, early_stopping=True)
            texts = tokenizer.batch_decode(ids, skip_special_tokens=True)
            translations |= dict(zip(batch, texts, strict=True))
        return [translations[line] for line in lines]

    translate(WARM_UP)
    return translate


serve(load)
