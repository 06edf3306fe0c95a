"""A row is skipped only where its label and its numbers agree that it sums up others."""

import re

import numpy as np
import pytest
from pytest import approx

SHOPS = "A,1,12 / B,2,14 / C,3,16 / D,4,18 / E,5,20"
NORTH, SOUTH = "N,1,12 / N,2,14 / N,6,22", "S,3,16 / S,7,24 / S,4,18"


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def offered(message, option):
    return re.search(rf"{option}( \d+)+", message)[0].split()


@pytest.mark.parametrize(
    ("rows", "used"),
    [
        (f"{SHOPS} / Total,15,80 / Mean,3,16 / Std dev,1.58,3.16", 5),
        (f"{SHOPS} / Итого,15,80 / Среднее,3,16", 5),
        (f"{SHOPS} / Median,3,16", 5),
        (f"{SHOPS} / Min,1,12 / Max,5,20", 5),
        ("A,1,12 / B,2,14 / Sum:,3,26", 2),
        (f"Yhteensä,15,80 / {SHOPS}", 5),
        (f"{NORTH} / N Total,9,48 / {SOUTH} / S Total,14,58", 6),
        (f"{NORTH} / Razem,9,48 / {SOUTH} / Razem,14,58 / Ogółem,23,106", 6),
        (f"{NORTH} / N 計,9,48 / W,8,26 / W 計,8,26 / {SOUTH} / S 計,14,58 / 総計,31,132", 7),
        (f"{NORTH} / N Average,3,16 / {SOUTH} / S Average,4.67,19.33", 6),
    ],
)
def test_summary_rows_are_skipped_with_a_note(read, rows, used):
    file = read(lines(f"shop,ads,sales / {rows}"))
    result = file.fit()
    assert (result["rows"], result["weights"]["ads"], result["bias"]) == approx((used, 2, 10))
    assert result["dropped_rows"] == 0
    kept = re.search(r"Skipped line ([\d ]+):", file.notes)[1].split()
    assert file.fit("--keep", *kept)["rows"] == rows.count(" / ") + 1


@pytest.mark.parametrize(
    ("rows", "used"),
    [
        (f"{SHOPS} / ,15,80", 5),
        ("A,1,12 / B,2,14 / C,4,18 / Z,7,44", 3),
        (f"{SHOPS} / Total,21,102", 5),  # after a row was deleted
        (f"{SHOPS} / Total,2.2,13", 5),
        (f"{SHOPS} / Mean,3,16 / N,5,5 / SEM,0.71,1.41", 5),
        (f"{SHOPS} / ,15,80 / ,3,16", 5),
        ("A,1,12 / B,2,14 / Average,3,16 / D,4,18 / E,5,20", 4),
        (f"{SHOPS} / Average,7,3", 5),
        (f"{SHOPS} / Mean Girls,90,3", 5),
        (f"{NORTH} / N Total,11,62 / {SOUTH}", 6),
        (f"North,9,48 / {NORTH} / South,14,58 / {SOUTH}", 6),
        (f"{NORTH} / Q1,9,48 / {SOUTH} / Q2,14,58 / H1,23,106", 6),
    ],
)
def test_where_only_the_label_or_only_the_numbers_say_so_the_user_settles_it(read, rows, used):
    file = read(lines(f"shop,ads,sales / {rows}"))
    question = file.refusal()
    result = file.fit(*offered(question, "--skip"))
    assert (result["rows"], result["weights"]["ads"], result["bias"]) == approx((used, 2, 10))
    kept = offered(question, "--keep")
    assert file.fit(*kept)["rows"] == used + len(kept) - 1


@pytest.mark.parametrize(
    "text",
    [
        "x,y / 1,2 / 2,4 / 3,6",
        "x,y / 100,210 / 300,590 / 400,800 / 250,480",
        "n,ms / 1,3 / 2,6 / 4,13 / 8,25 / 16,49 / 32,97",
        "x,y / 1,3 / 5,11 / 2,5 / 4,9 / 3,7",
        "mass,ext / 50,2.5 / 100,4.9 / 150,7.4 / 200,9.8 / 500,24.6 / 1000,49.2",
        "run,t,y / low,100,40 / low,100,50 / high,200,60 / high,200,70 / centre,150,55",
        "grade,x,y / Good,4,9 / Average,3,8 / Poor,7,15 / Average,2,4 / Good,5,5",
        "name,x,y / Ann,4,9 / Bo,3,8 / Max,7,15",
    ],
)
def test_data_that_happens_to_add_up_stays(read, text):
    assert read(lines(text)).fit()["rows"] == text.count(" / ")


def test_random_ratings_keep_their_rows(read):
    random = np.random.default_rng(0)
    for _ in range(100):
        count = random.integers(12, 40)
        rows = zip(np.sort(random.integers(1, 5, count)), random.integers(1, 6, count))
        text = "region,stars\n" + "".join(f"{region},{stars}\n" for region, stars in rows)
        assert read(text).fit()["rows"] == count


def test_a_total_with_no_label_is_never_fitted_in_silence(read):
    random = np.random.default_rng(0)
    for _ in range(40):
        count, width = random.integers(8, 40), random.integers(2, 5)
        rows = random.uniform(1, 10 ** random.integers(2, 5), (count, width))
        rows = rows.round(random.integers(3))
        text = "\n".join([",".join("abcd"[:width]), *(",".join(map(str, row)) for row in rows)])
        assert read(text).fit()["rows"] == count
        total = ",".join(f"{each:.2f}" for each in rows.sum(axis=0))
        assert f"--skip {count + 2} " in read(f"{text}\n{total}").refusal()


@pytest.mark.parametrize("size", [6, 7000])
def test_subtotals_are_found_in_a_long_file(read, size):
    random, rows = np.random.default_rng(0), ["group,x,y"]
    for group in range(21_000 // size):
        x = random.integers(1, 500, size)
        rows += [f"g{group},{each},{3 * each + 7}" for each in x]
        rows.append(f"g{group} Ergebnis,{x.sum()},{(3 * x + 7).sum()}")
    result = read("\n".join(rows)).fit()
    assert (result["rows"], result["bias"]) == (21_000, approx(7))


COUNTRIES = "land,area,people / A,10,70 / B,25,64 / C,33,60 / D,41,55 / E,52,49 / F,60,45 / G,71,38"


@pytest.mark.parametrize("last", ["World,354,441", "H,850,31", "H,85,3100"])
def test_a_row_that_decides_the_fit_is_named(read, last):
    file = read(lines(f"{COUNTRIES} / {last}"))
    assert file.fit()["rows"] == 8
    assert "--skip 9" in file.notes
    assert file.fit("--skip", "9")["weights"]["area"] < 0
    assert "--skip" not in file.notes
