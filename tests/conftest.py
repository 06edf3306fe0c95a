import gc
import os
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "agg"  # no test opens a window
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each core has a test of its own already


def pytest_collection_finish():
    gc.freeze()  # or each large graph makes the collector go through all that was imported


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def with_no_plot_left_open():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
