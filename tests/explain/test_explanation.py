import html
import random
import re
import subprocess
from pathlib import Path

import pytest
from pypdf import PdfReader
from support import LABELS, eggs, four_rows, program, random_function

from neuron import Neuron, NumericalError, Value, explain, formula, grad


def test_each_step_has_the_rule_the_numbers_and_the_result():
    J, w, _ = four_rows()
    lines = [str(step) for step in explain(J).steps]
    assert "ŷ₂ = w·2 + b = 0.1 × 2 + 0 = 0.2" in lines
    assert "∂J/∂e₁ = ∂J/∂ℓ₁ · ∂ℓ₁/∂e₁ = ∂J/∂ℓ₁ · 2·e₁ = 0.125 × 2 × (−1.9) = −0.475" in lines
    assert "∂J/∂w = −0.475 − 1.9 − 4.275 − 7.6 = −14.25" in str(explain(J))
    assert w.grad == 0


def test_many_rows_are_folded():
    explanation = explain(Neuron(w=0.1).cost(range(1000), range(1000)))
    assert len(explanation.steps) < 20
    assert "the other 999 rows" in str(explanation)


@pytest.mark.parametrize("detail", ["auto", "top"])
def test_steps_agree_with_the_engine_and_use_only_earlier_results(detail):
    for seed in range(150):
        rng = random.Random(seed)
        leaves = [Value(rng.uniform(0.2, 2), name) for name in "xyz"]
        try:
            J = random_function(rng, 3, rng.randint(1, 30))(*leaves)
            J.backward()
        except NumericalError:
            continue
        found, shares = {}, {}
        for step in explain(J, detail=detail).steps:
            if step.phase == "backward":
                assert {*re.findall(r"∂J/∂(\w+) ·", str(step))} <= found.keys()
                shares.setdefault(step.name, []).append(step.result)
                if step.is_total:
                    found[step.name] = step.result
        for leaf in leaves:
            *parts, total = shares.get(leaf.label, [0])
            assert total == leaf.grad
            assert not parts or sum(parts) == pytest.approx(total, abs=1e-12 * max(map(abs, parts)))


@pytest.mark.parametrize("label", LABELS)
def test_labels_stay_text(label):
    explanation = explain(Value(2, label) ** 2)
    assert f"{label} = 2" in str(explanation)
    assert f"<li>{html.escape(label)} = 2</li>" in explanation.html()
    assert f"{label} = 2" in re.sub(r"\\(.)", r"\1", explanation.markdown())
    assert not re.search(r"(?<!\\)[<_*]", explanation.markdown())


def test_the_latex_compiles():
    pdflatex = program("pdflatex", install="install TeX Live")
    leaves = [
        Value(0.3, name)
        for name in [*LABELS, "θ₁₂", "x²", "100%", "$", "~^#", "é", "ŷ", "Σ", "οςΑ"]
    ]
    mixed = sum(leaves) + (leaves[0] ** leaves[1] / 3e-9).sigmoid().sqrt() - leaves[2].tanh()
    graphs = mixed, four_rows()[0], eggs()[0], Neuron().cost(range(50), range(50))
    parts = [explain(J).latex(document=False) for J in graphs]
    parts += [f"${formula(v, 'latex')}$" for v in (mixed, *grad(mixed, leaves[:3]))]
    parts.append(Neuron().fit([1, 2], [1, 3], lr=0.1, steps=2).table("latex"))
    document = explain(Value(1) * 2).latex().replace(r"\end{document}", "")
    Path("all.tex").write_text("\n\n".join([document, *parts, r"\end{document}"]), encoding="utf-8")
    run = subprocess.run([pdflatex, "-halt-on-error", "all.tex"], capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-800:]


def test_a_row_has_its_number_below_the_hat():
    assert r"\hat{y}_{1} &= " in explain(four_rows()[0]).latex()


def test_digits():
    J = Value(1, "x") / 3
    assert str(explain(J, digits=2).steps[1]) == "J = x / 3 = 1 / 3 = 0.33"
    assert "0.333" not in explain(J, digits=2).latex()
    for digits in 0, 18, 2.5, "3", True, None:
        with pytest.raises(ValueError, match="whole number from 1 to 17"):
            explain(J, digits=digits)


def test_a_notebook_gets_formulas_that_mathjax_can_take():
    labelled = sum(Value(1, label) for label in [*LABELS, "x^2", "a_b", "100%", "{"]).tanh()
    for J in labelled, Neuron(w=0.1).cost(range(5), range(5)):
        formulas = explain(J)._repr_latex_().split("\n\n")
        assert max(map(len, formulas)) < 5 * 1024
        assert not re.search(r"\\text\{[^}]*[\\$]|<\w", "".join(formulas))


@pytest.mark.parametrize("option", ["", "[allowframebreaks]"])
def test_working_in_a_beamer_frame_is_large_and_whole(option):
    pdflatex = program("pdflatex", install="install TeX Live")
    if subprocess.run(["kpsewhich", "beamer.cls", "pgfcore.sty"], capture_output=True).returncode:
        pytest.skip("needs Beamer: install texlive-latex-recommended and texlive-pictures")
    w0, x0, w1, x1, w2 = map(Value, [2, -1, -3, -2, -3], ["w0", "x0", "w1", "x1", "w2"])
    z = w0 * x0 + w1 * x1 + w2
    parts = [explain(J) for J in (eggs()[0], z.sigmoid(), 1 / (1 + (-z).exp()), four_rows()[0])]
    frames = "".join(
        rf"\begin{{frame}}{option}{{Title}}{e.latex(False)}\end{{frame}}" for e in parts
    )
    document = rf"\documentclass{{beamer}}\begin{{document}}{frames}\end{{document}}"
    Path("talk.tex").write_text(document, encoding="utf-8")
    run = subprocess.run([pdflatex, "-halt-on-error", "talk.tex"], capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-800:]
    assert b"Overfull" not in run.stdout

    sizes = []

    def note(text, matrix, _, font, size):
        sizes.extend([size * matrix[0]] * text.count("="))

    for page in PdfReader("talk.pdf").pages:
        page.extract_text(visitor_text=note)
    assert len(sizes) == sum(len(step.parts) - 1 for each in parts for step in each.steps)
    assert min(sizes) >= 9


def test_a_document_compiles_with_accented_labels():
    pdflatex = program("pdflatex", install="install TeX Live")
    J = Value(2, "τιμή") * Value(3, "część") + Value(1, "größe")
    Path("one.tex").write_text(explain(J).latex(), encoding="utf-8")
    run = subprocess.run([pdflatex, "-halt-on-error", "one.tex"], capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-800:]


def test_rows_that_are_subtracted_keep_their_sign():
    w, J = Value(0.5, "w"), Value(1.0, "start")
    for x in range(1, 11):
        J = J - (w * x - 1) ** 2
    text = str(explain(J, detail="folded"))
    assert "J = −Σℓ + start = −51.25 + 1 = −50.25" in text
    assert "∂J/∂ℓ = −1" in text
