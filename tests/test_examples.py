"""The course: each lesson as a script and as a notebook, untouched and with its solutions."""

import ast
import io
import os
import re
import runpy
from contextlib import redirect_stdout
from types import SimpleNamespace

import jupytext
import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

from neuron import check

COURSE = ROOT / "examples"
LESSONS = sorted(path.stem for path in COURSE.glob("*.py"))
EXPECTED = {
    "01_nudging": ["12.006 times", "dJ/db = 30.000", "dJ/da = 9, dJ/db = 30"],
    "02_chain_rule": ["J moves by 0.0096", "Right: ∂J/∂x = 9.6", "inner derivative"],
    "03_two_paths": ["both: 144.00", "96 + 48 = 144", "a path is missed", "x.grad = 288"],
    "04_eggs": [
        "cost 30.0",
        "b = 0: J = 0.0, dJ/dw = 0.0, dJ/db = 0.0",
        "J = 0.5, dJ/dw = 3.0, dJ/db = 1.0",
        "[37.0, 31.4, 30.28,",
    ],
    "05_four_rows": [
        "108.3 / 8 = 13.5375",
        "(-14.25) = 1.525",
        "(-3.5625) = 1.88125",
        "(-0.890625) = 1.97031",
        "0.00330505",
        "0.9375",
        "0.0375",
        "[13.53, 0.93, 0.03]",
        "[12. 14. 16.]",
        "dJ/db = -4.75",
    ],
    "06_house_prices": [
        "J = 11.484375, tangent -13.125, so raise",
        "lower the slope",
        "slope is 2\n",
    ],
    "07_learning_rate": ["-1.25, and the gaps are [-1.9, 2.375,", "0.26667", "0.23951"],
    "08_scale": ["J = 98.4 after", "J = 0.0 after", "[0.2, 10.0, -1.0, 25.0]"],
    "09_activation": ["Right: ∂J/∂w = −0.486", "-0.0007 with the square, -0.9997", "is 0.87"],
    "10_hidden_layer": ["J = 2.347", "d_w11 = -1.336", "All nine agree: True"],
    "11_xor": ["[0.5 0.5 0.5 0.5]", "A network: [0. 1. 1. 0.]", "[0.  0.7 0.7 0.7]"],
    "12_own_backward": ["['a', 'b', 'p', 'q', 'J']", "62.5, and nudging gives 187.5"],
    "13_own_operation": ["Leaky: 1 of 1", "at 5: 1 of 1", "at -5: 0 of 1"],
    "14_softmax": ["probability 0.177, gradient -0.823", "[0.791, -0.823, 0.032]"],
    "15_language_model": ["After ' sa': 't' 0.9"],
    "16_depth": [
        "h1 = 0.462, and its step has the slope 0.393",
        "of 1.5*h: dJ/dh0 = 1.92e+05",
        "of 0.5*h: dJ/dh0 = 9.31e-10",
        "of h + 0.1*relu(0.5*h): dJ/dh0 = 4.32",
    ],
    "17_forward_mode": [
        "dp/da = 2.5, dq/da = 25, dJ/da = 187.5",
        "Right: ∂J/∂a = 187.5",
        "n = 100: the backward pass makes 300 ",
        "The race is waiting",
    ],
    "18_matrices": [
        "delta = [ 3. -2.]",
        "From the graph, dJ/dW =\n[[  6.  12.  15.]\n [ -4.  -8. -10.]]",
        "By matrices, dJ/dW =\n[[  6.  12.  15.]\n [ -4.  -8. -10.]]",
        "From the graph, dJ/dx = [-5. -7. 11.]",
        "By matrices, dJ/dx = [-5. -7. 11.]",
    ],
}


def notebook_of(name):
    return jupytext.read(COURSE / f"{name}.py")


def exercises_of(name):
    """The statements that follow the lesson's heading "Exercises"."""
    cells = notebook_of(name).cells
    (start,) = (index for index, cell in enumerate(cells) if "## Exercises" in cell.source)
    return ast.parse("\n".join(c.source for c in cells[start:] if c.cell_type == "code")).body


def name_defined_by(statement):
    match statement:
        case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
            return name


def solved_exercises_of(name):
    """The same statements, with each solution in place of its blank."""
    source = (COURSE / "solutions" / f"{name}.py").read_text(encoding="utf-8")
    solutions = {name_defined_by(each): each for each in ast.parse(source).body}
    solutions.pop(None, None)  # an import
    solved = [solutions.pop(name_defined_by(each), each) for each in exercises_of(name)]
    assert not solutions, "a solution has no blank"
    return solved


def run_statements(statements, variables):
    """Run them after their lesson, as a notebook would. Gives the verdicts."""
    verdicts = []

    def recording_check(*args, **options):
        verdicts.append(check(*args, **options))
        return verdicts[-1]

    code = compile(ast.Module(statements, type_ignores=[]), "exercises", "exec")
    exec(code, {**variables, "check": recording_check})
    return verdicts


def exercise_lines(output):
    return re.findall(r"^Exercise \d+: .*", output, flags=re.MULTILINE)


@pytest.fixture(scope="module")
def run_lesson(tmp_path_factory):
    """Runs a lesson as a script, once for all the tests."""
    runs = {}

    def run(name):
        if name not in runs:
            with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as output:
                patch.chdir(tmp_path_factory.mktemp(name))
                variables = runpy.run_path(str(COURSE / f"{name}.py"), run_name="__main__")
                files = os.listdir()
            plt.close("all")
            runs[name] = SimpleNamespace(variables=variables, output=output.getvalue(), files=files)
        return runs[name]

    return run


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_prints_its_worked_numbers(name, run_lesson):
    output = run_lesson(name).output
    assert [text for text in EXPECTED[name] if text not in output] == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_names_each_picture_that_it_writes(name, run_lesson):
    run = run_lesson(name)
    assert run.files
    assert sorted(re.findall(r"\w+\.(?:svg|png|html)", run.output)) == sorted(run.files)


@pytest.mark.parametrize("name", LESSONS)
def test_untouched_exercises_are_empty_and_show_no_answer(name, run_lesson):
    lines = exercise_lines(run_lesson(name).output)
    assert len(lines) >= 2
    assert all("is empty" in line for line in lines)
    for statement in map(ast.unparse, exercises_of(name)):
        assert "draw(" not in statement or "blanks=True" in statement


@pytest.mark.parametrize("name", LESSONS)
def test_every_solution_is_marked_right(name, run_lesson):
    run = run_lesson(name)
    verdicts = run_statements(solved_exercises_of(name), run.variables)
    assert len(verdicts) == len(exercise_lines(run.output))
    assert [verdict for verdict in verdicts if not verdict] == []


def test_the_nudge_that_lesson_1_advises_gives_right_answers(run_lesson):
    text = " ".join(cell.source for cell in notebook_of("01_nudging").cells)
    advised = float(re.search(r"use a nudge of (0\.\d+)", text)[1])

    def verdicts_with(nudge):
        answers = {
            "answer_1": (1 / (4 + nudge) - 1 / 4) / nudge,
            "answer_2": (2 ** (5 + nudge) - 2**5) / nudge,
        }
        source = "\n".join(map(ast.unparse, exercises_of("01_nudging")))
        for name, answer in answers.items():
            source = source.replace(f"{name} = ''", f"{name} = '{answer:.3g}'")
        verdicts = run_statements(ast.parse(source).body, run_lesson("01_nudging").variables)
        return [bool(verdict) for verdict in verdicts[:2]]

    assert verdicts_with(advised) == [True, True]
    assert verdicts_with(0.1) == [False, False]


@pytest.mark.parametrize("right, slip", [("+= node.grad", "= node.grad"), ("reversed(", "list(")])
def test_a_backward_pass_with_a_slip_is_marked_wrong(right, slip, run_lesson):
    source = "\n".join(map(ast.unparse, solved_exercises_of("12_own_backward")))
    statements = ast.parse(source.replace(right, slip)).body
    verdicts = run_statements(statements, run_lesson("12_own_backward").variables)
    assert [bool(verdict) for verdict in verdicts[1:]] == [False, False]


@pytest.mark.parametrize(
    "right, slip, marks",
    [
        ("+= local", "= local", [True, False, False]),
        ("in order:", "in reversed(order):", [False, False, False]),
    ],
)
def test_a_forward_mode_with_a_slip_is_marked_wrong(right, slip, marks, run_lesson):
    source = "\n".join(map(ast.unparse, solved_exercises_of("17_forward_mode")))
    statements = ast.parse(source.replace(right, slip)).body
    verdicts = run_statements(statements, run_lesson("17_forward_mode").variables)
    assert [bool(verdict) for verdict in verdicts] == marks


def test_each_mode_wins_one_race(run_lesson, capsys):
    run_statements(solved_exercises_of("17_forward_mode"), run_lesson("17_forward_mode").variables)
    lines = capsys.readouterr().out.splitlines()
    for n in 1, 10, 100:
        assert f"{n} in, 1 out: forward {3 * n * n}, backward {3 * n}" in lines
        assert f"1 in, {n} out: forward {3 * n}, backward {3 * n * (n + 1) // 2}" in lines


@pytest.mark.parametrize(
    "panel, layer, slope",
    [
        ("plain", "1.5*h", 1.5),
        ("plain", "0.5*h", 0.5),
        ("relu", "relu(1.5*h)", 1.5),
        ("relu", "relu(h)", 1),
        ("relu", "relu(0.5*h)", 0.5),
        ("relu", "relu(-0.5*h)", 0),
        ("residual", "h + relu(0.5*h)", 1.5),
        ("residual", "h + 0.1*relu(0.5*h)", 1.05),
        ("residual", "h + relu(-0.5*h)", 1),
    ],
)
def test_a_deep_gradient_is_a_power_of_one_layers_slope(panel, layer, slope, run_lesson):
    gradients = run_lesson("16_depth").variables[panel][layer]
    assert gradients == pytest.approx([slope ** (30 - k) for k in range(31)], rel=1e-9, abs=0)


def test_a_residual_path_saves_the_gradient_that_sigmoids_lose(run_lesson):
    variables = run_lesson("16_depth").variables
    assert 0 < variables["plain"]["sigmoid(h)"][0] < 0.25**30
    assert all(1 <= gradient < 2 for gradient in variables["residual"]["h + sigmoid(h)"])


def test_the_matrices_give_the_nine_gradients_of_lesson_10(run_lesson):
    v = SimpleNamespace(**run_lesson("18_matrices").variables)
    ours = [*v.d_W1[0], v.d_b1[0], *v.d_W1[1], v.d_b1[1], *v.d_W2[0], *v.d_b2]
    assert ours == pytest.approx(run_lesson("10_hidden_layer").variables["ours"])


def test_the_language_model_prints_every_number_that_its_solutions_use(run_lesson):
    run = run_lesson("15_language_model")
    variables = dict(run.variables)
    exec((COURSE / "solutions" / "15_language_model.py").read_text(encoding="utf-8"), variables)
    working = " ".join(variables[f"answer_{number}"] for number in range(1, 5))
    used = set(re.findall(r"-?\d+\.\d+", working))
    assert len(used) == 5
    assert used <= set(re.findall(r"-?\d+\.\d+", run.output))


def test_the_language_model_learns_to_spell(run_lesson):
    run = run_lesson("15_language_model")
    known = set(re.findall(r"\w+", run.variables["TEXT"]))

    def share_of_real_words(when):
        words = re.findall(r"\w+", re.search(rf"^{when}: (.*)", run.output, re.MULTILINE)[1])
        return sum(word in known for word in words) / len(words)

    assert share_of_real_words("Before") < 0.3
    assert share_of_real_words("After") > 0.8


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_converts_to_a_notebook(name):
    notebook = nbformat.reads(jupytext.writes(notebook_of(name), "ipynb"), as_version=4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source.startswith(f"# {int(name[:2])}. ")
    assert {cell.cell_type for cell in notebook.cells} == {"markdown", "code"}


@pytest.mark.parametrize(
    "name, pictures",
    [
        ("02_chain_rule", ["image/svg+xml"] * 3),
        ("09_activation", ["image/png", "image/svg+xml"] * 2),
    ],
)
def test_a_notebook_shows_each_picture_once(name, pictures, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = NotebookClient(notebook_of(name), kernel_name="python3").execute()
    shown = [out.data for c in notebook.cells for out in c.get("outputs", []) if "data" in out]
    assert [kind for data in shown for kind in data if kind != "text/plain"] == pictures


def test_the_course_page_lists_the_lessons_in_order():
    page = (COURSE / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\]\((\w+)\.py\)", page) == LESSONS
    assert sorted(path.stem for path in COURSE.glob("solutions/*.py")) == LESSONS
