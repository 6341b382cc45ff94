import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import ecokern as ek
from ecokern.cli import main


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture
def forest(root):
    return root / "examples" / "forest.csv"


def test_the_readme_shows_what_its_command_prints(root):
    command = "richness examples/forest.csv --total-quadrats 400"
    printed = subprocess.check_output(
        [sys.executable, "-m", "ecokern", *command.split()], cwd=root, text=True
    )
    readme = (root / "README.md").read_text(encoding="utf-8")
    assert f"ecokern {command}" in readme
    assert printed in readme


def test_a_tenth_of_a_real_census(census, tmp_path):
    sample = census("scbi").sample(frac=0.1, random_state=0)
    sample.to_csv(tmp_path / "tenth.csv")
    record = json.loads(
        run("richness", tmp_path / "tenth.csv", "--total-quadrats", 640, "--json").stdout
    )
    expected = ek.richness.estimate(sample, total_quadrats=640)
    assert (record["observed"], record["estimate"]) == (expected.observed, expected.estimate)
    assert record["interval"][0] <= 63 <= record["interval"][1]


def test_without_a_plot_size_the_report_says_lower_bound(forest):
    assert "chao2, a lower bound" in run("richness", "-", input=forest.read_bytes()).stdout


@pytest.mark.parametrize("method", ek.richness.METHODS)
def test_every_method_runs_and_is_in_the_help(forest, method):
    record = json.loads(
        run("richness", forest, "--total-quadrats", 400, "--method", method, "--json").stdout
    )
    assert record["observed"] < record["estimate"]
    assert method in run("richness", "--help").stdout


def test_out_records_a_seed_that_repeats_the_run(forest, tmp_path):
    run("richness", forest, "--permutations", 20, "--out", tmp_path / "first")
    record = json.loads((tmp_path / "first" / "richness.json").read_text())
    assert record["version"] == ek.__version__
    seed = record["options"]["seed"]
    run(
        "richness",
        forest,
        "--permutations",
        20,
        "--seed",
        seed,
        "--threads",
        1,
        "--out",
        tmp_path / "again",
    )
    names = {path.name for path in (tmp_path / "first").iterdir()}
    assert names == {"richness.csv", "accumulation.csv", "richness.json"}
    first, again = (pd.read_csv(tmp_path / x / "accumulation.csv") for x in ("first", "again"))
    assert list(first) == ["q", "mean", "sd"]
    assert first.equals(again)


def test_labels_that_look_like_formulas_are_written_as_text(saved, tmp_path):
    path = saved("site,=1+1,@a,-b,flat\nn,0,0,1,2\ns,2,9,30,2\n")
    assert "zero variance: 1 (flat)" in run("taylor", path, "--out", tmp_path).stdout
    written = pd.read_csv(tmp_path / "taylor_species.csv")
    assert written["species"].tolist() == ["'=1+1", "'@a", "'-b", "flat"]


def test_the_input_is_never_overwritten(saved, forest, tmp_path):
    path = saved(forest.read_bytes(), "richness.csv")
    result = run("richness", path, "--out", tmp_path)
    assert (result.exit_code, path.read_bytes()) == (2, forest.read_bytes())


def test_phi():
    result = run("phi", "--bins", 4, "--mean", 1.5, "--variance", 2.25, "--n-sampled", 2, "--json")
    record = json.loads(result.stdout)
    assert (record["phi"], record["miss_probability"]) == pytest.approx((4 / 3, 1 / 18))
    assert record["exact"] is True


@pytest.mark.parametrize(
    "command",
    [
        "richness FOREST --total-quadrats 400",
        "taylor FOREST",
        "phi --bins 20 --max-total 30",
        "phi --bins 900 --mean 2 --variance 5",
    ],
)
def test_every_command_draws_and_writes(command, forest, tmp_path):
    words = [forest if word == "FOREST" else word for word in command.split()]
    result = run(*words, "--plot", tmp_path / "figure.png", "--out", tmp_path, "--json")
    assert (
        json.loads(result.stdout)
        == json.loads((tmp_path / f"{words[0]}.json").read_text())["result"]
    )
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    assert all(len(pd.read_csv(path)) for path in tmp_path.glob("*.csv"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("richness absent.csv", "cannot be read"),
        ("richness FOREST --total-quadrats 5", "40 quadrats were sampled"),
        ("richness FOREST --plot figure.docx", ".png"),
        ("taylor FOREST --level 95", "level"),
        ("phi --bins 10 --mean 1 --variance 99", "from 0 to 9"),
        ("phi --bins 10", "--max-total"),
    ],
)
def test_bad_input_exits_2_with_one_line(command, message, forest):
    result = run(*(forest if word == "FOREST" else word for word in command.split()))
    assert result.exit_code == 2
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_missing_extra_gives_its_install_line(forest, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert (
        'pip install "ecokern[plot]"' in run("taylor", forest, "--plot", tmp_path / "a.png").stderr
    )


def test_help_and_import_load_no_heavy_library():
    code = "import sys, ecokern.cli; print({'numpy', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
