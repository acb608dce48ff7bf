import pytest

from docmt_tf.config import ModelConfig
from docmt_tf.languages.codes import base_language


@pytest.mark.parametrize(
    ("code", "base"), [("zh-TW", "zh"), ("cmn_Hans", "zh"), ("DEU", "de"), ("?", ""), (None, "")]
)
def test_a_code_gives_its_language(code, base):
    assert base_language(code) == base


@pytest.mark.parametrize(
    ("models", "given", "fits"),
    [
        ("en", "en-gb", True),
        ("de", "deu", True),
        ("pt-br", "PT_BR", True),
        ("pt-br", "pt-pt", False),
        ("de", "fr", False),
        ("formal", "informal", False),
    ],
)
def test_a_model_takes_other_spellings_of_its_language(models, given, fits):
    conflicts = ModelConfig(target_language=models).conflicts({"target_language": given})
    assert (not conflicts) == fits
