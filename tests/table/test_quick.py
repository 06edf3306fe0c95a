"""The quick way to read a file gives what the careful way gives."""

import random

import numpy as np
import pytest

from neuron.table import plain, reader, spans
from neuron.table.quick import PlainColumn

STYLES = [
    lambda rng: str(rng.randint(-999, 999)),
    lambda rng: f"{rng.uniform(-50, 50):.2f}",
    lambda rng: f"{rng.uniform(1, 900):.3f}",
    lambda rng: f"{rng.uniform(0, 1):.14f}",
    lambda rng: repr(rng.gauss(0, 1) * 10 ** rng.randint(-20, 20)),
    lambda rng: f"{rng.randint(1, 99)} kg",
    lambda rng: f"{rng.randint(1, 12):02}.2024",
    lambda rng: rng.choice(["north", "New York", "a, b; c", 'a 5" nail', "Köln", "yes"]),
]
ODD_CELLS = (
    "|NA|-|950|1.200|1,200|2,5|0.5|5.|.5|-.5|+3|--1|-+1|1e999|1e|inf|1_0|007|1.2.3|Total|$5|$ -"
    "|(3)|  4 | |-200|-200.0|n.d.|#1|# note|c0|1\n2|１２"
)


def random_file(rng):
    separator = rng.choice([",", ";", "\t", "|", " ", "  ", ", "])
    mark = rng.choice(".,")
    styles = rng.choices(STYLES, k=rng.randint(1, 4))
    odd_share = rng.choice([0, 0.02, 0.1])
    quote_all = rng.random() < 0.2

    def cell(style):
        text = style(rng).replace(".", mark)
        if rng.random() < odd_share:
            text = rng.choice(ODD_CELLS.split("|"))
        if quote_all or (separator[0] in text and rng.random() < 0.95):
            return '"' + text.replace('"', '""') + '"'
        return text

    rows = [[f"c{position}" for position in range(len(styles))]]
    rows += [[cell(style) for style in styles] for _ in range(rng.randint(1, 25))]
    footer = rng.choice(["", "", "", "Source\n", "\n# made by Ann\n \nEnd\n"])
    return "".join(separator.join(row) + "\n" for row in rows) + footer


def all_about(path, options):
    try:
        table = reader.read_table(path, **options)
    except ValueError as error:
        return str(error)
    facts = [table.names, table.notes, list(table.lines), table.blank_rows]
    for name in table.names:
        facts += [table.kind(name), table.readable(name), table.is_unreadable(name)]
        facts.append(table.categories(name))
        try:
            table.numbers([name])
        except ValueError as error:
            facts.append(str(error))
    table.clear_rows([0, len(table.lines) - 1])
    return [facts, table.blank_rows, [table.readable(name) for name in table.names]]


@pytest.mark.parametrize("seed", range(8))
def test_both_ways_agree(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(spans, "BLOCK_BYTES", 100)
    monkeypatch.setattr(plain, "BLOCK_ROWS", 10)
    rng = random.Random(seed)
    path = tmp_path / "data.csv"
    for _ in range(60):
        text = random_file(rng)
        path.write_bytes(text.encode())
        options = rng.choice([{}, {}, {"decimal": rng.choice(".,")}, {"missing": ["-200", "n.d."]}])
        quickly = all_about(path, options)
        with monkeypatch.context() as patch:
            patch.setattr(reader, "read_quickly", lambda *_: None)
            np.testing.assert_equal(quickly, all_about(path, options), err_msg=f"{text!r}{options}")


@pytest.mark.parametrize(
    "rows",
    ["1.5,a\n-2,b", '"1.5","a, ""b"""\n"-2",c', "1,5;a\n-2;b", '"1,5",a\n-2,b', "15e-1 a\n-2 b"],
)
def test_common_files_go_the_quick_way(tmp_path, rows):
    path = tmp_path / "data.csv"
    path.write_text(rows)
    table = reader.read_table(path)
    assert isinstance(table.columns["col1"], PlainColumn)
    assert table.readable("col1").tolist() == [1.5, -2]
