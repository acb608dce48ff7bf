import random
import re
import tomllib

import pytest
import yaml

from docmt_tf.files.formats.reader import Folder, Reading
from docmt_tf.files.markup.placer import Placer
from docmt_tf.registry import LAYOUTS
from tests.files.formats.helpers import backwards, sentences_of, translated

# What stands between « and » is language.
DIALECTS = [
    "«See» [[Old Mill]], [[Old Mill#Roof|«the roof»]] «and» ![[a mill.png|200]].",
    "| «Name» |\n|-|\n| [[Mill\\|«the mill»]] |",
    "> [!faq]- «Why so»\n> «Because» ==«it is»== ^a1b\n\n> [!NOTE]\n> «Mind» #garden/tools",
    "«Rain» %%ask Ann%% «falls»^[«not often»]",
    '??? tip\n    «Body»\n\n=== "«First» `a`"\n\n    - «Item»',
    ":::tip «Good to know»\n«Body»\n:::\n\n::: my.module\n    options: none",
    "/// note | «Mind»\n«Body»\n///",
    "«Term»\n:   <!-- since 2 --> «Its *meaning*»",
    '{{< img src="a.png"\n  size="very large" >}}\n«Text»\n{{% box %}}\n«More»\n{{% /box %}}',
    "{{< code file=a />}}\n\n«Text»\n\n{{< code >}}\nlet a\n\n`b` c\n{{< /code >}}",
    '--8<-- "a b.md"\n\n--8<--\none.md\ntwo.md\n--8<--\n\n[TOC]',
    "$$\na\n= b\n\n- c\n$$\n\n\\[\nx \\times y\n\\]\n\n\\begin{align}\na &= b\n\\end{align}",
    "«Mix» H~2~o «with» x^n^ «at» $5-$10, «press» ++ctrl+c++ :smile:{ .big }",
    "(a-label)=\n# «Title»\n\n«See» {ref}`a b` «and» [«this»](a){ .wide } `b`{.c}",
    "```{note} «Mind»\n:class: wide\n\n«Body»\n```\n\n:::{toctree}\nfirst page\n:::\n\n«End»",
    "% a note\n% for us\n\n$$\na\n$$ (first)\n\n«Term»\n:   !!! tip\n\n        «Body»",
    '- «Item»\n\n    ```\n    never closed\n\n=== "«Tab»"',
    "`a` «and» `{b}` «or» `c`",
    "```\n    ```\n```\n\n!!! tip\n    «Body»",
    "<figure markdown>\n  ![«A mill»](a.png)\n</figure>\n\n*[HTML]: Hyper text",
    "<details>\n<summary>«Run» `make all`</summary>\n</details>",
    "import {\n  Tab,\n\n  Tabs\n} from 'tabs'\n\n<Tab>\n    «Text»\n</Tab>",
    "«Text»\n\n    code stays",
]
MDX = [
    "export function A() {\n  const b = '}'\n\n  return <p>Don't</p>\n}\n\n«Text»",
    '<Card title="«A mill»" kind="old mill" on={() => a > b} lang="js" />',
    '«Ask» <Link to="/a b">«the *miller*»</Link> «about» {props.items[`a`]} «now».',
    "<Box>\n\n      «Text»\n      - «One»\n          - «Two»\n\n      ```\n      a\n\n"
    "      b\n      ```\n</Box>",
    "1. «One»\n\n        «More»\n2. «Two»",
    "{/* a note\n\nfor us */}\n\n{list.map(x => (\n  <li key={x}>item</li>\n))}\n\n«Text»",
    "<CodeBlock>\nlet a\n</CodeBlock>\n\n<>«Text» <code>let b</code></>",
    "## «Title» {/* #a */}\n\n## «Other» \\{#b}",
]


def in_case(text, case):
    return re.sub("«(.*?)»", lambda found: case(found[1]), text)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("input_format", "text"), [*(("markdown", x) for x in DIALECTS), *(("mdx", x) for x in MDX)]
)
def test_only_language_is_translated(input_format, text, line_end):
    text = text.replace("\n", line_end)
    assert translated(in_case(text, str), input_format, str.upper) == in_case(text, str.upper)


def test_a_title_or_an_element_on_its_line_is_no_part_of_the_next_sentence():
    page = ":::tip Mind\nthe step\n:::\n\n<Tab>one</Tab>\n<Tab>two</Tab>\n\nA <B1x>big</B1x> mill"
    assert sentences_of(page, "mdx") == ["Mind", "the step", "one", "two", "A big mill"]


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("a {b} <3 <C>", "a \\{b} &lt;3 &lt;C>"),
        ("import it", "&#105;mport it"),
        (": a #b", "\\: a \\#b"),
    ],
)
def test_a_translation_never_becomes_code(said, written):
    assert translated("Text", "mdx", lambda _: said) == written
    assert sentences_of(written, "mdx") == [said]


def test_a_property_stays_within_its_quotes():
    page = translated("<A title='Mill' />", "mdx", lambda _: 'l\'eau & "x"')
    assert page == "<A title='l&#x27;eau &amp; \"x\"' />"


def test_inline_extensions_are_read_back_wherever_the_words_move():
    generator = random.Random(3)
    kept = ["[[A b]]", "{a.b}", "<Icon a={1} />", "x^2^", "{ref}`a`"]
    pairs = ["[[A|{}]]", "<Go>{}</Go>", "=={}==", "[{}](a){{.b}}"]
    for _ in range(200):
        parts = [generator.choice(kept), generator.choice(pairs).format("old mill"), "by", "us"]
        generator.shuffle(parts)
        page = "see " + "".join(x + generator.choice([" ", "\nand "]) for x in parts) + "now"
        (before,) = sentences_of(page, "mdx")
        (after,) = sentences_of(translated(page, "mdx"), "mdx")
        assert re.sub(r"\d", "", after) == re.sub(r"\d", "", backwards(before)), page


def shouted(text, reading):
    layout = LAYOUTS["markdown"].read(text.encode(), reading)
    return layout.render([[s.upper() + "X" for s in d] for d in layout.documents], Placer())


@pytest.mark.parametrize(
    ("page", "headings"),
    [
        ("[a](#old-mill)\n# Old mill\n# Barn", ['# OLD MILLX<a id="old-mill"></a>', "# BARNX"]),
        ("[a](#mill-1)\n# Mill\n# Mill", ["# MILLX", '# MILLX<a id="mill-1"></a>']),
        ("[a](#mill_1)\n# Mill\n# `mill`", ["# MILLX", '# `mill`<a id="mill_1"></a>']),
        ("[a](#caf%C3%A9--bar)\n# Café & bar", ['# CAFÉ & BARX<a id="café--bar"></a>']),
        ("[a](#v1-2)\n# V1.2", ['# V1.2X<a id="v1-2"></a>']),
        ("[a](#b) [c](#mill)\n# Barn {#b}\n# Mill", ["# BARNX {#b}", "# MILLX {#mill}"]),
        ("[a](https://a.b/c#mill)\n# Mill", ["# MILLX"]),
        ("[[#Old mill]]\n# Old mill\n# Barn", ["# Old mill", "# BARNX"]),
    ],
)
def test_a_linked_heading_keeps_its_id(page, headings):
    output = shouted(page, Reading("page.md"))
    assert output.splitlines()[1:] == headings
    assert shouted(output, Reading("page.md")).count("<a") == output.count("<a")


def test_links_from_other_pages_count(tmp_path):
    headings = "# Roof\n# Door\n# Wall\n# Yard"
    pages = {"mill.md": headings, "barn.md": headings, "broken.md": "\0"}
    pages["index.md"] = "[a](./mill.md#roof) [b](/site/barn/#door) [c](/moved#wall) [[Mill#Yard]]"
    for name, text in pages.items():
        (tmp_path / name).write_text(text)
    folder = Folder(list(tmp_path.iterdir()))
    mill, barn = (
        shouted(headings, Reading(str(tmp_path / x), folder=folder)) for x in [*pages][:2]
    )
    assert re.findall(r'id="(\w+)"|(Yard)', mill) == [("roof", ""), ("wall", ""), ("", "Yard")]
    assert re.findall(r'id="(\w+)"|(Yard)', barn) == [("door", ""), ("wall", "")]


@pytest.mark.parametrize("said", ["Mühle", "a: \"b\" # 'c' \\", "yes"])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("fence", "load", "front"),
    [
        (
            "---",
            yaml.safe_load,
            "title: Mill\nslug: old mill\nparams:\n  summary: >-\n    A\n    b",
        ),
        (
            "+++",
            tomllib.loads,
            "title = 'Mill'\nslug = \"old mill\"\n[params]\nsummary = '''A b'''",
        ),
    ],
)
def test_front_matter_is_translated_and_stays_valid(fence, load, front, saved, said):
    output = translated(saved(f"{fence}\n{front}\n{fence}"), "markdown", lambda _: said)
    expected = {"title": said, "slug": "old mill", "params": {"summary": said}}
    assert load(output.split(fence)[1]) == expected


def test_front_matter_that_is_skipped_or_invalid_stays():
    page = "---\ntitle: Mill\nseo:\n  title: Barn\n---\n"
    assert shouted(page, Reading("a.md", skip_keys=("seo.*",))) == page.replace("Mill", "MILLX")
    assert sentences_of("---\ntitle: a: b\n---\nText", "markdown") == ["Text"]
