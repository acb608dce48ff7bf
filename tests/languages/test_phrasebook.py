import pytest

from docmt_tf.languages.phrasebook import phrasebook
from docmt_tf.text import address


def test_frames_variants_endings_and_forms_are_written_out():
    german, french = phrasebook("en", "de"), phrasebook("en-GB", "fra")
    assert german["unpin message..."] == ("Nachricht lösen...",) * 2
    assert german["[woman sobbing]"] == german["[woman sobs]"] == ("[Frau schluchzt]",) * 2
    assert german["hurry up."] == ("Beeil dich.", "Beeilen Sie sich.")
    assert french["hurry up!"] == ("Dépêche-toi !", "Dépêchez-vous !")
    assert "nice to meet you." in german.keys() - french.keys()
    assert phrasebook("de", "en") == phrasebook("en", "it") == phrasebook(None, None) == {}


@pytest.mark.parametrize("language", ["de", "fr"])
def test_no_translation_has_a_mark_of_its_table_or_the_other_form(language):
    book = phrasebook("en", language)
    informal, formal = map(list, zip(*book.values(), strict=True))
    assert not set("<>/|") & set("".join([*book, *informal, *formal]))
    for texts, other in ((informal, 1), (formal, -1)):
        forms = address.form_of([*book], texts, ("en", language)).numpy()
        assert [text for text, form in zip(texts, forms, strict=True) if form == other] == []
        assert -other in forms
