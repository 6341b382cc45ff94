import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ecokern.cli import main


def run(*arguments):
    words = ["tails", *map(str, arguments), "--seed", "0", "--resamples", "199"]
    return CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.fixture
def tracks(root):
    return root / "examples" / "tracks.csv"


def test_the_example_tracks_get_the_verdicts_that_made_them(tracks, tmp_path):
    options = ["--xmin", 1, "--bootstrap", "--clusters", 2]
    result = run(tracks, *options, "--out", tmp_path, "--plot", tmp_path / "figure.png")
    assert "Thinning  p-values use 1 in" in result.stdout
    table = pd.read_csv(tmp_path / "verdicts.csv")
    assert table["verdict"].tolist() == ["pareto"] * 2 + ["exponential"] * 2
    assert table["cluster"].tolist() == [0, 0, 1, 1]
    written = {path.stem for path in tmp_path.iterdir()}
    assert written == {"verdicts", "fits", "steps", "intervals", "mann_whitney", "tails", "figure"}
    again = json.loads(run(tmp_path / "steps.csv", "--xmin", 1, "--json").stdout)
    assert [x["winner_pvalue"] for x in again["results"]] == pytest.approx(
        table["winner_pvalue"].tolist()
    )


def test_a_plain_column(saved, tmp_path):
    path = saved("\n".join(map(str, 1 + np.random.default_rng(0).pareto(1.5, 2000))) + "\nNA\n")
    result = run(path, "--plot", tmp_path / "figure.svg")
    assert "Verdict: pareto; pareto passes" in result.stdout
    assert "1 missing value" in result.stdout
    assert "Thinning" not in result.stdout


@pytest.mark.parametrize(
    ("name", "individuals"),
    [("mice_txy.csv.gz", 7), ("O_ASSEN-gps-2018.csv.gz", 3), ("elk_data.csv", 4)],
)
@pytest.mark.filterwarnings("ignore:.*(too few to thin|xmin rests on)")
def test_real_tracks_get_a_verdict_per_individual(movement_data, tmp_path, name, individuals):
    record = json.loads(run(movement_data / name, "--json", "--plot", tmp_path / "a.png").stdout)
    assert len([result["verdict"] for result in record["results"]]) == individuals
    assert record["mann_whitney"]["units"] == ("individuals" if individuals == 7 else "steps")
    assert (tmp_path / "a.png").exists()


def test_events_from_the_command_line(movement_data):
    options = ["--events", movement_data / "mice_intervals.csv.gz", "--kind", "M_AS", "--per-event"]
    record = json.loads(run(movement_data / "mice_txy.csv.gz", *options, "--json").stdout)
    events = pd.read_csv(movement_data / "mice_intervals.csv.gz")
    assert record["read"]["values"] == (events["kind"] == "M_AS").sum()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2\n3,4\n", [], "--column"),
        ("length\n1\n2\nlong\n", [], "line 4, column 'length' holds 'long'"),
        ("length\nabout 1\n2\n3\n", [], "line 2, column 'length' holds 'about 1'"),
        ("length\n#DIV/0!\n2\n3\n", [], "line 2, column 'length' holds '#DIV/0!'"),
        ("length,frequency\n1,20\n3,4\n", [], "--column"),
        ("1\n3\n5\n9\n", ["--min-step", 2, "--xmin", 1], "min_step has removed"),
        ("1\n-2\n", [], "line 2"),
        ("3\n3\n3\n", [], "no spread"),
        ("1\n2\n", ["--interval", 5], "need tracks"),
        ("1\n2\n", ["--families", "pareto,levy"], "lognormal"),
    ],
)
def test_bad_input_exits_2_with_one_line(saved, text, options, message):
    result = run(saved(text), *options)
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr
