from collections.abc import Callable
from typing import Any

from protocol import WARM_UP, serve

from docmt_tf import Translator


def load(model: str, **options: Any) -> Callable:
    translator = Translator.load(model, **options)
    translator.translate(WARM_UP)
    return lambda documents: [line for lines in translator.translate(documents) for line in lines]


serve(load)
