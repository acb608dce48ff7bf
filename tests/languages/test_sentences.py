import pytest

from docmt_tf.languages.sentences import split_sentences
from docmt_tf.languages.words import join_text


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("fr", ["Il part.", "«\u00a0Déjà\u00a0?\u00a0»", "Puis M. Roux revient."]),
        ("ru", ["Это столица, т. е. Москва.", "Там хлеб и т. д.", "Его ждёт А. Иванов."]),
        ("pl", ["W 1939 r. spłonął kościół św. Anny.", "Odbudowano go."]),
        ("tr", ["Gol 89. dakikada geldi.", "Maç bitti."]),
        ("it", ["Entra nella NATO.", "Il voto fu anni fa.", "Nessuno lo sa."]),
        ("hi", ["मि. शर्मा आए।", "वे खुश थे।"]),
        (
            "ja",
            [
                "「行く。」と言った。",
                "何だ！と聞いた。",
                "「来る。」",
                "ところが来ない。",
                "3人いた。",
            ],
        ),
        ("zh", ["见 example.com。", "2016年他来了。", '"好。"', "她走了。"]),
        ("ko", ['"간다." 라고 말했다.', "좋다."]),
        ("th", ["ขอบคุณครับ", "พรุ่งนี้ ดร. สมชาย จะมา"]),
    ],
)
def test_a_paragraph_falls_into_its_sentences(language, sentences):
    assert split_sentences(join_text(sentences), language) == sentences
