"""The notebooks and pages as they are committed."""

import ast
import inspect
import operator
import re
import subprocess
import sys
from importlib import metadata
from operator import attrgetter

import nbformat
import papermill
import pytest
import yaml

import facestats as fs
from facestats.report import execution
from facestats.report.book import chapters
from facestats.report.chapter import chapter_numbers
from facestats.report.parameters import PARAMETERS
from running import ROOT, examples, run

MODULES = {"faces", "matchers", "plots"}
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if path.stem != "report"]
PRESENTATION = {"start_chapter", "published", "readable", "separated"}
PARTS = yaml.safe_load((ROOT / "_toc.yml").read_text())["parts"]
NUMBERED = [ROOT / f"{c['file']}.ipynb" for p in PARTS if p.get("numbered") for c in p["chapters"]]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_clean_and_papermill_sees_every_parameter(path):
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.search(r"```\{|\{[\w:]+\}`", prose), "a directive shows raw in JupyterLab"
    seen = papermill.inspect_notebook(str(path))
    assert set(seen) == execution.declared(notebook)
    assert all(parameter["help"] for parameter in seen.values())


@pytest.mark.parametrize("path", chapters(ROOT), ids=lambda path: path.stem)
def test_a_chapters_defaults_are_the_commands(path):
    values = {}
    exec(execution.tagged(nbformat.read(path, 4), "parameters")[0].source, {}, values)
    assert values == {name: PARAMETERS[name].default for name in values}


@pytest.mark.parametrize("number", range(1, len(NUMBERED) + 1))
def test_a_chapter_has_its_number_and_a_solution_to_each_exercise(number):
    path = NUMBERED[number - 1]
    cells = nbformat.read(path, 4).cells
    text = "\n".join(cell.source for cell in cells)
    assert chapter_numbers(ROOT)[path.stem] == number
    assert "## What to take away" in text
    asked = [place for place, cell in enumerate(cells) if "**Exercise" in cell.source]
    assert re.findall(r"\*\*Exercise ([\d.]+)\.", text) == [
        f"{number}.{k + 1}" for k in range(len(asked))
    ]
    assert asked


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_solution_shows_its_working_and_then_its_answer(path):
    cells = nbformat.read(path, 4).cells
    for place in [place for place, cell in enumerate(cells) if "**Exercise" in cell.source]:
        working, answer = cells[place + 1 : place + 3]
        assert working.metadata.tags == ["solution", "hide-cell"]
        assert "page." not in working.source
        assert answer.metadata.tags == ["answer", "solution", "remove-input"]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_only_presentation_is_hidden_and_what_shows_is_short(path):
    hidden = execution.tagged(nbformat.read(path, 4), "remove-input")
    called = re.findall(r"\bfs\.(\w+)\(", "\n".join(cell.source for cell in hidden))
    assert {name for name in called if not name.startswith("play_")} <= PRESENTATION
    for cell in code_cells(path):
        if not cell.metadata.get("tags"):
            assert "page." not in cell.source
            assert len(cell.source.splitlines()) <= 12, cell.source
        if cell not in hidden:  # a longer line wraps on the page
            assert max(map(len, cell.source.splitlines())) <= 90, cell.source


def test_a_link_gives_a_chapter_its_number_in_the_contents():
    numbers = chapter_numbers(ROOT)
    link = r"\[(?:[Cc]hapter|Figure|Table) (\d+)[.\d]*\]\((?:\.\./notebooks/)?(\w+)\.ipynb"
    pages = [*NOTEBOOKS, *(ROOT / "book").glob("*.md")]
    links = [found for page in pages for found in re.findall(link, page.read_text())]
    assert links
    assert [(int(number), name) for number, name in links] == [
        (numbers[name], name) for _, name in links
    ]


def documented():
    """The names in the API reference, less ``facestats.``. A whole module gives its ``__all__``."""
    text = (ROOT / "book" / "api.md").read_text()
    names = set(re.findall(r"^\.\. (?!automodule)\w+:: facestats\.([\w.]+)", text, re.M))
    for module in re.findall(r"automodule:: facestats\.(\w+)\n +:members:\n", text):
        names |= {f"{module}.{name}" for name in getattr(fs, module).__all__}
    return names


def names_used(code):
    """Every name that `code` imports from facestats, or reaches through such an import."""
    nodes, bound = list(ast.walk(ast.parse(code))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            bound |= {each.asname or each.name: prefix + each.name for each in node.names}
    paths = set(bound.values())
    for node in nodes:
        head, _, rest = ast.unparse(node).partition(".")
        if isinstance(node, ast.Attribute) and head in bound and re.fullmatch(r"[\w.]+", rest):
            paths.add(f"{bound[head]}.{rest}")
    ours = [path.split(".")[1:] for path in paths if path.startswith("facestats.")]
    return {".".join(parts[: 2 if parts[0] in MODULES else 1]) for parts in ours} - MODULES


def test_every_public_function_has_an_example():
    public = {name: operator.attrgetter(name)(fs) for name in documented()}
    functions = {name: each for name, each in public.items() if inspect.isfunction(each)}
    assert len(functions) > 50
    assert [name for name, each in functions.items() if ">>>" not in each.__doc__] == []


def test_the_api_reference_has_every_public_name_and_no_other():
    public = set(fs.__all__) - MODULES
    public |= {f"{module}.{name}" for module in MODULES for name in getattr(fs, module).__all__}
    assert documented() == public
    assert all(attrgetter(name)(fs) is not None for name in public)


def test_a_deep_path_counts_as_a_name_however_it_is_reached():
    code = "import facestats as fs\nfrom facestats.words import count\nfs.plots.style.X, fs.cmc(1)"
    assert names_used(code) == {"words", "plots.style", "cmc"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: p.stem)
def test_a_notebook_uses_only_documented_names(path):
    code = "\n".join(cell.source for cell in code_cells(path))
    assert not names_used(code) - documented()


def test_a_plain_import_is_light_and_knows_its_version():
    code = "import facestats as fs, sys; print(fs.__version__, 'numpy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == [metadata.version("facestats"), "False"]


def test_the_report_runs_alone(tmp_path):
    run(
        "papermill",
        ROOT / "notebooks" / "report.ipynb",
        "out.ipynb",
        "-p",
        "trials",
        "1000",
        cwd=tmp_path,
    )
    assert "simulated A does best" in (tmp_path / "out.ipynb").read_text()


def test_the_lecturers_recipe_makes_seeded_notebooks_without_solutions(tmp_path):
    (recipe,) = examples((ROOT / "book" / "lecturers.md").read_text(), "sh")
    run("sh", "-ec", recipe, cwd=tmp_path)
    handout = tmp_path / "handouts" / "ben" / "primer.ipynb"
    assert "swapped" in (ROOT / "notebooks" / "primer.ipynb").read_text()
    assert "swapped" not in handout.read_text()
    run("papermill", handout, "done.ipynb", cwd=tmp_path)
    assert "with seed 2" in (tmp_path / "done.ipynb").read_text()
    assert "exists already" in run("sh", "-ec", recipe, cwd=tmp_path, status=2).stderr
