import pytest

from docmt_tf.alignment.file_pairs import LanguageCodes, pair_files


def paired(folder, names, sides="ab", languages=("en", "de")):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    pairs, rest = pair_files(*(folder / side for side in sides), LanguageCodes(*languages))

    def short(paths):
        return [path.relative_to(folder).as_posix() for path in paths]

    return [short(pair[:2]) for pair in pairs], short(rest)


@pytest.mark.parametrize(
    "names",
    [
        "a/s1/e1.srt b/s1/e1.srt",
        "a/e1.en.srt b/e1.de.srt",
        "a/e1.srt b/e1.de.srt",
        "a/E1_EN.srt b/e1-de.vtt",
        "a/e1.eng.srt.gz b/e1.ger.srt",
        "a/e1.en-US.srt b/e1.de_at.srt",
        "a/book.en b/book.de",
        "a/en/e1.txt b/de/e1.txt",
        "a/en_e1.txt b/de_e1.txt",
        "a/tour.de.france.en.srt b/tour.de.france.de.srt",
    ],
)
def test_files_are_paired_as_people_name_them(names, tmp_path):
    others = ["a/e10.en.srt", "b/e11.de.srt"]
    assert paired(tmp_path, [*names.split(), *others]) == ([names.split()], others)


def test_one_folder_may_hold_both_languages(tmp_path):
    names = ["a/x.en.srt", "a/x.de.srt", "a/y.srt", "a/y.de.srt", "a/x.fr.srt", "a/z.en.srt"]
    assert paired(tmp_path, names, "aa") == ([names[:2], names[2:4]], names[4:])


@pytest.mark.parametrize("codes", [("pt-pt", "pt-br"), ("en", "x-elvish")])
def test_variants_and_private_codes_are_told_apart(codes, tmp_path):
    names = [f"a/talk.{code.upper()}.srt" for code in codes]
    assert paired(tmp_path, names, "aa", codes) == ([names], [])


def test_rivals_are_left_unpaired_unless_the_extension_decides(tmp_path):
    names = ["a/x.srt", "b/x.ass", "b/x.vtt", "a/y.en.srt", "b/y.de.srt", "b/y.de.vtt"]
    assert paired(tmp_path, names) == ([names[3:5]], [*names[:3], names[5]])
