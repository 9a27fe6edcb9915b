"""What `ldl-book enhance` computes and prints."""

import inspect
import io
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import scale

import ldl_book
from ldl_book import LP, CalibratedEnhancer, binarize, enhance, metrics, read
from ldl_book.cli.console import as_flag
from ldl_book.cli.enhance import enhance_command
from tests.files.test_read_published import SHAPES

IRIS = "enhance iris.csv --label species"
SPECIES = ["setosa", "versicolor", "virginica"]


def soft(path="iris-soft.csv"):
    return pd.read_csv(path, dtype={"id": str})


def assert_written(expected):
    assert_allclose(soft()[SPECIES], expected, atol=1e-7)


def parts(flowers):
    return flowers[list("abcd")].to_numpy(), flowers["species"].to_numpy()


@pytest.fixture
def votes():
    return np.random.default_rng(0).multinomial(4, [1 / 3] * 3, 30) + np.tile(
        5.0 * np.eye(3), (10, 1)
    )


def test_the_default_is_enhance(command, flowers):
    result = command(IRIS)
    assert list(soft()) == ["id", *SPECIES]
    assert soft()["id"].tolist() == flowers["id"].tolist()
    assert_written(enhance(*parts(flowers), random_state=0))
    assert "30 rows, 4 features, 3 labels (classes)" in result.stdout
    assert "Kept 'id' as an id" in result.stdout and "Most ambiguous" in result.stdout
    assert result.stderr == ""


def test_the_rule_and_the_seed_are_passed_on(command, flowers):
    assert command(f"{IRIS} --labels-from majority --seed 5 -q").output == ""
    assert_written(enhance(*parts(flowers), labels_from="majority", random_state=5))
    seeded = soft()
    command(f"{IRIS} --labels-from majority")
    assert not soft().equals(seeded)


@pytest.mark.parametrize("name", ["FCM", "KM", "LP", "LM", "ML", "GLLE"])
def test_each_method(command, flowers, name):
    command(f"{IRIS} --method {name.lower()} --set temperature=0.5")
    method = getattr(ldl_book, name)(temperature=0.5)
    assert_written(method.fit_transform(*parts(flowers)))


def test_a_method_is_calibrated_when_the_rule_is_given(command, flowers):
    command(f"{IRIS} --method LP --labels-from majority")
    model = CalibratedEnhancer("majority", base=LP())
    assert_written(model.fit_transform(*parts(flowers)))


@pytest.mark.parametrize(
    ("unit", "option", "scaled"),
    [(1000, "auto", True), (1000, "none", False), (1, "standard", True)],
)
def test_scaling(command, flowers, unit, option, scaled):
    flowers["b"] *= unit
    flowers.to_csv("iris.csv", index=False)
    result = command(f"{IRIS} --method GLLE --scale {option}")
    X, y = parts(flowers)
    assert_written(ldl_book.GLLE().fit_transform(scale(X) if scaled else X, y))
    assert ("Standardised" in result.stdout) == scaled


def test_ignored_columns(command, flowers):
    command(f"{IRIS} --ignore a --ignore b --id d")
    X, y = parts(flowers)
    assert list(soft()) == ["id", "d", *SPECIES]
    assert_written(enhance(X[:, [2]], y, random_state=0))


def test_known_rows(command, flowers, votes):
    votes[10:] = np.nan
    flowers[[f"votes_{name}" for name in SPECIES[::-1]]] = votes[:, ::-1]
    flowers.to_csv("iris.csv", index=False)
    result = command(f"{IRIS} --known votes_*")
    assert_written(enhance(*parts(flowers), known=votes, random_state=0))
    assert "10 known rows, cross-validated" in result.stdout


def test_votes_are_kept_unless_they_are_to_be_recovered(command, flowers, votes):
    flowers[SPECIES] = votes
    flowers.drop(columns="species").to_csv("iris.csv", index=False)
    shares = votes / 9
    assert "--recover" in command("enhance iris.csv -l setosa..virginica").stdout
    assert_written(shares)

    result = command("enhance iris.csv -l setosa..virginica --recover")
    X = parts(flowers)[0]
    recovered = enhance(X, binarize(shares), labels_from="threshold", random_state=0)
    assert_written(recovered)
    assert re.search(
        f"enhanced +{metrics.chebyshev(shares, recovered):.3f}", result.stdout
    )


def test_a_files_own_distributions_only_mark_the_result(command, flowers, votes):
    X, D = parts(flowers)[0], votes / 9
    np.savez("iris.npz", X=X, y=binarize(D), D=D)
    printed = command("enhance iris.npz").stdout
    assert_allclose(soft(), enhance(X, binarize(D), random_state=0), atol=1e-7)
    assert "--labels-from threshold should do better" in " ".join(printed.split())
    assert f"{metrics.kl_divergence(D, soft()):.3f}" in printed


def test_whole_numbers_as_classes_keep_their_columns(command, flowers):
    flowers["species"] = [10, 9, -1] * 10
    flowers.to_csv("iris.csv", index=False)
    assert command(IRIS).stderr == ""
    assert soft().iloc[:3, 1:].idxmax(axis=1).tolist() == ["10", "9", "-1"]


def test_missing_values(command, flowers):
    flowers.loc[3, "species"] = None
    flowers.to_csv("iris.csv", index=False)
    command(f"{IRIS} --missing drop")
    assert soft()["row"].tolist() == [row for row in range(2, 32) if row != 5]
    assert (
        "one annotator's answer" in command(f"{IRIS} --missing fill --rankings").stdout
    )
    assert soft().loc[3, SPECIES].idxmax() == "setosa"
    assert soft()["suspicion"].isna().tolist() == [row == 3 for row in range(30)]


def test_a_wrong_label_heads_the_suspicious_rows(command, flowers):
    flowers.loc[6, "species"] = "virginica"
    flowers.to_csv("iris.csv", index=False)
    lines = command(f"{IRIS} --rankings --top 1").stdout.splitlines()
    heading = next(k for k, line in enumerate(lines) if "Rows to correct" in line)
    assert re.match(r" +8 +093 +virginica .* 'setosa' +\d+%", lines[heading + 2])
    assert lines[heading + 4] == ""
    assert soft()["suspicion"].idxmax() == 6


def test_row_numbers_are_explained_below_a_long_header(command, flowers):
    printed = command(IRIS).stdout
    assert "first row is" not in printed and "file row  id" in printed
    Path("iris.csv").write_text("Irises\n\n" + Path("iris.csv").read_text())
    assert "the first row is 4." in command(IRIS).stdout


def test_a_stray_spelling_is_pointed_out(command, flowers):
    flowers.loc[0, "species"] = "setossa"
    flowers.to_csv("iris.csv", index=False)
    assert "may be slips: 'setossa'." in command(IRIS).stdout


def test_a_tilde_can_start_a_name(command, flowers):
    Path("iris.csv").rename("~iris copy.csv")
    command(["enhance", "~iris copy.csv", "--label", "species"])
    assert len(soft(Path("~iris copy-soft.csv").absolute())) == 30


def test_useless_features_rank_no_row(command, flowers):
    flowers.assign(a=1.5)[["a", "species"]].to_csv("iris.csv", index=False)
    assert "no row is ranked" in command(f"{IRIS} --rankings").stdout
    assert soft()[["ambiguity", "suspicion"]].isna().all(axis=None)


def test_a_label_keeps_its_name_from_other_columns(command, flowers):
    flowers["species"] = ["id", "row", "suspicion"] * 10
    flowers.to_csv("iris.csv", index=False)
    command(f"{IRIS} --rankings --missing drop")
    assert (
        list(soft())
        == "row_ id_ id row suspicion ambiguity suspicion_ chance_wrong".split()
    )


def test_a_pipe_gets_only_the_table(command, flowers, folder):
    result = command(f"{IRIS} -o -")
    assert soft(io.StringIO(result.stdout)).shape == (30, 4)
    assert "30 rows" in result.stderr and len(list(folder.iterdir())) == 1


def test_library_warnings_are_plain_lines(command, flowers):
    result = command(f"{IRIS} --method FCM --set max_iter=1")
    assert re.fullmatch(r"Warning: [^\n]*max_iter[^\n]*\n", result.stderr)
    assert ".py" not in result.stderr


def test_every_option_of_read_has_the_flag_that_messages_give():
    flags = {flag: p.name for p in enhance_command.params for flag in p.opts}
    for option in list(inspect.signature(read).parameters)[1:]:
        assert flags[as_flag(option, "x").split()[0]] == option


@pytest.mark.parametrize(
    "value", ["a b", "*", ";", "$x", "it's", 'a"b', "猫", "-1", ""]
)
def test_a_suggested_flag_survives_the_shell(value):
    assert shlex.split(as_flag("ignore", value)) == ["--ignore", value]


@pytest.mark.slow
@pytest.mark.parametrize("name", SHAPES)
def test_published_files(command, name):
    data = os.environ.get("LDL_BOOK_DATA")
    if not data or not (path := Path(data).parent / "formats" / name).exists():
        pytest.skip("needs a folder called formats beside LDL_BOOK_DATA")
    result = command(["enhance", str(path), "-o", "soft.csv"])
    n, q, c = SHAPES[name]
    assert f"{n:,} rows, {q:,} features, {c} labels" in result.stdout
    D = soft("soft.csv").select_dtypes("number").to_numpy()
    assert D.shape == (n, c) and D.min() >= 0
    assert_allclose(D.sum(axis=1), 1, atol=1e-6)


def test_a_group_is_held_out_together_and_kept_as_an_id(command, refused, flowers):
    beds = [f"bed {i // 6}" for i in range(30)]
    flowers.assign(bed=beds, farm="one").to_csv("iris.csv", index=False)
    assert "Held out 5 groups" in command(f"{IRIS} --group BED --ignore farm").stdout
    assert soft()["bed"].tolist() == beds
    assert_written(enhance(*parts(flowers), groups=beds, random_state=0))
    assert "Every row has the same 'farm'" in refused(f"{IRIS} --group farm")
    assert "No column is called 'plot'" in refused(f"{IRIS} --group plot")


def test_the_summary_names_its_assumed_weight_and_any_sample(command, flowers):
    said = " ".join(command(IRIS).stdout.split())
    assert "second vote on about 200" in said and "sample" not in said
    assert "None looks wrong." in said
    said = command(f"{IRIS} --set max_rows=20 --set label_weight=0.5 --report r.html")
    assert "second vote" not in said.stdout
    for text in (said.stdout, Path("r.html").read_text(encoding="utf-8")):
        assert "a sample of 20 of the 30 labelled rows" in " ".join(text.split())
