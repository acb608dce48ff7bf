import json

from docmt_tf.documents import Translation
from docmt_tf.files.reading import FileOptions
from tests.files.file_helpers import translate_with


def doubting_digits(documents):
    return [
        [Translation(s.upper(), ("loop", "number") * any(map(str.isdigit, s))) for s in document]
        for document in documents
    ]


def warnings_of(input, output, folder, input_format="auto"):
    path = folder / "warnings.jsonl"
    options = FileOptions(input_format, warnings_file=str(path))
    translate_with(str(input), str(output), doubting_digits, options)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


def test_sentences_count_from_one_through_the_file(tmp_path):
    source = tmp_path / "in.txt"
    source.write_text('One.\nTwo.\n\nGrüße "3".\nFour.\n', encoding="utf-8")
    assert warnings_of(source, tmp_path / "out.txt", tmp_path, "lines") == [
        {
            "file": str(source),
            "sentence": 3,
            "source": 'Grüße "3".',
            "translation": 'GRÜSSE "3".',
            "problems": ["loop", "number"],
        }
    ]


def test_a_folder_gives_one_list_and_a_clean_run_empties_it(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for name, text in {"a.txt": "Fine. Take 2 of them.", "b.txt": "Only 1 is left."}.items():
        (folder / name).write_text(text)
    found = warnings_of(folder, tmp_path / "out", tmp_path)
    assert [(w["file"][-5:], w["sentence"]) for w in found] == [("a.txt", 2), ("b.txt", 1)]
    (folder / "c.json").write_text('{"a": "Fine.",\n"b": "Take 2."}')
    found = warnings_of(folder, tmp_path / "out", tmp_path)
    assert [w["location"] for w in found] == ["line 1", "line 1", 'line 2, "b"']
    (folder / "c.txt").write_text("Fine.")
    assert warnings_of(folder / "c.txt", tmp_path / "c.txt", tmp_path) == []
