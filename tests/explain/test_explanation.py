import html
import random
import re
import subprocess
from pathlib import Path

import pytest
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
        dice = random.Random(seed)
        leaves = [Value(dice.uniform(0.2, 2), name) for name in "xyz"]
        try:
            J = random_function(dice, 3, dice.randint(1, 30))(*leaves)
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
        Value(0.3, name) for name in [*LABELS, "θ₁₂", "x²", "100%", "$", "~^#", "é", "ŷ", "Σ"]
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
