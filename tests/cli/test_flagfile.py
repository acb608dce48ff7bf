import random
from pathlib import Path

import pytest
from absl import app, flags

from docmt_tf.cli.flagfile import expand_flagfiles
from docmt_tf.errors import UserError


@pytest.fixture
def flag_values():
    values = flags.FlagValues()
    flags.DEFINE_integer("beam_size", 4, "", lower_bound=1, flag_values=values)
    flags.DEFINE_float("penalty", 0.0, "", flag_values=values)
    flags.DEFINE_string("input", "-", "", flag_values=values)
    flags.DEFINE_enum("context", "concat", ["concat", "memory"], "", flag_values=values)
    flags.DEFINE_bool("shortlist", True, "", flag_values=values)
    flags.DEFINE_bool("normalise", True, "", short_name="n", flag_values=values)
    flags.DEFINE_flag(app.HelpFlag(), flag_values=values)
    return values


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return f"--flagfile={name}"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--beam_size=2  # it's faster", ["--beam_size=2"]),
        ("--beam_size=2 // faster", ["--beam_size=2"]),
        ("  //--beam_size=2", []),
        ("\t--beam_size 2 --shortlist false \\", ["--beam_size=2", "--noshortlist"]),
        ('--input="my #1 talk.txt"# quoted', ["--input=my #1 talk.txt"]),
        ("--input 'my talk.txt'", ["--input=my talk.txt"]),
        ("--input=“my talk.txt”", ["--input=my talk.txt"]),
        (r"--input=C:\Ann's\take#2.txt", [r"--input=C:\Ann's\take#2.txt"]),
        ("--input //server/a=b", ["--input=//server/a=b"]),
        ('--input="" --input=', ["--input=", "--input="]),
    ],
)
def test_a_line_works_as_meant(flag_values, line, expected):
    assert expand_flagfiles([write("a.cfg", line)], flag_values) == expected


@pytest.mark.parametrize(
    ("argv", "expected"),
    [
        (["--shortlist", "False", "--normalise"], ["--noshortlist", "--normalise"]),
        (["--shortlist=1", "--nonormalise"], ["--shortlist", "--nonormalise"]),
        (["--input", "-", "-penalty", "-0.5"], ["--input=-", "--penalty=-0.5"]),
        (['--input="a" # b'], ['--input="a" # b']),
        (["--help", "-n"], ["--help", "--normalise"]),
    ],
)
def test_the_command_line_is_spelled_out_and_nothing_is_set(flag_values, argv, expected):
    assert expand_flagfiles(argv, flag_values) == expected
    assert not any(flag_values[name].present for name in flag_values)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--beam-size=2", "Did you mean --beam_size"),
        ("--no_shortlist", "Did you mean --noshortlist"),
        ("--noinput", "Unknown flag --noinput"),
        ("--zzz", "--help lists"),
        ("--beam_size=two", "'two' for --beam_size"),
        ("--beam_size=0", "'0' for --beam_size"),
        ("--context=memroy", "concat.memory"),
        ("--shortlist maybe", "true or false"),
        ("--noshortlist=false", "takes no value"),
        ("--noshortlist false", "Unexpected 'false'"),
        ("--input", "needs a value"),
        ("--input --shortlist", "needs a value"),
        ("--input =a", "needs a value"),
        ("--input=my talk.txt", "Unexpected 'talk.txt'"),
        ('--input="my talk.txt', "quotes"),
        ("beam_size=2", "Unexpected 'beam_size=2'"),
        ("--flagfile=", "needs a value"),
        ("--flagfile=absent.cfg", "no absent.cfg"),
        ("--flagfile=./a.cfg", "includes itself"),
    ],
)
def test_a_mistake_names_its_line(flag_values, line, message):
    with pytest.raises(UserError, match=f"^a.cfg, line 3: .*{message}"):
        expand_flagfiles([write("a.cfg", f"# Search\n\n{line}\n--shortlist\n")], flag_values)


@pytest.mark.parametrize("word", ["talk.txt", "--flagfile=talk.txt"])
def test_a_stray_word_or_missing_file_on_the_command_line_is_named(flag_values, word):
    with pytest.raises(UserError, match=r"talk\.txt"):
        expand_flagfiles(["--beam_size=2", word], flag_values)


def test_nested_files_expand_in_place_and_the_nearer_one_wins(flag_values):
    write("base.cfg", "--beam_size=9")
    write("configs/base.cfg", "--beam_size=2")
    write("local.cfg", "--input=talk.txt")
    write("configs/run.cfg", "--flagfile=base.cfg\n--flagfile local.cfg\n--flagfile=base.cfg")
    argv = ["--shortlist", "--flagfile", "configs/run.cfg", "--beam_size=3"]
    assert expand_flagfiles(argv, flag_values) == [
        "--shortlist",
        "--beam_size=2",
        "--input=talk.txt",
        "--beam_size=2",
        "--beam_size=3",
    ]


def test_a_cycle_shows_the_way_round(flag_values):
    write("b.cfg", "\n--flagfile=a.cfg")
    with pytest.raises(UserError, match=r"a\.cfg, line 1: b\.cfg, line 2: a\.cfg includes itself"):
        expand_flagfiles([write("a.cfg", "--flagfile=b.cfg")], flag_values)


@pytest.mark.parametrize("seed", range(30))
def test_absl_ends_with_the_values_that_were_written(flag_values, seed):
    rng = random.Random(seed)
    path = "a" + "".join(rng.choices("bü #='\\/-", k=8))
    meant = {"beam_size": rng.randint(1, 99), "shortlist": rng.random() < 0.5, "input": path}
    lines = [
        f'--{name}{rng.choice(["=", " ", "  "])}"{value}"{rng.choice(["", " ", " # --why"])}'
        for name, value in meant.items()
    ]
    text = rng.choice(["\n", "\r\n", "\r"]).join(rng.sample(lines, len(lines)))
    argument = write("a.cfg", text, rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    assert flag_values(["docmt", *expand_flagfiles([argument], flag_values)]) == ["docmt"]
    assert {name: flag_values[name].value for name in meant} == meant
