import csv
import io
import json

import pytest
from typer.testing import CliRunner

from kinesics_ml.errors import InputError
from kinesics_web.cli import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_agreement_prints_the_confirmed_values_as_json(data):
    found = json.loads(run("agreement", data / "elicitation/munzlinger2025.csv", "--json").stdout)
    assert (found["ar"], found["kappa"]) == pytest.approx((0.122430, 0.087987), abs=5e-7)
    assert found["kappa_ci"] == pytest.approx([0.069, 0.107], abs=5e-4)
    assert (found["referents"][0]["name"], found["referents"][0]["ar"]) == (
        "volume up",
        pytest.approx(0.1755, abs=5e-5),
    )


def test_agreement_says_what_it_left_out_or_kept_apart(table):
    path = table("participant,referent,code\n1,[red]x,Smile\n2,[red]x,smile\n3,[red]x,\n")
    result = run("agreement", path)
    assert "1 of 3 rows" in result.stderr
    assert "“Smile” and “smile”" in result.stderr
    assert "[red]x" in result.stdout
    assert json.loads(run("agreement", path, "--json", "--ignore-case").stdout)["ar"] == 1


def test_agreement_names_a_missing_column(table):
    with pytest.raises(InputError, match="needs a column “code”"):
        run("agreement", table("participant,referent,thing\n1,x,a\n"))


def test_suggested_codes_feed_the_agreement_command(table):
    path = table("participant,referent,proposal\n1,x,smile and wink\n2,x,wnik + grin\n3,x,good\n4,x,=1+1\n5,x,\n")
    printed = run("suggest-codes", path).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [row["codes"] for row in rows] == ["AU12+AU46", "AU46+AU12", "", "", ""]
    assert rows[3]["proposal"] == "'=1+1"
    assert json.loads(run("agreement", table(printed), "--json").stdout)["ar"] == 1


def test_another_codebook_and_coded_examples_can_be_given(table):
    path = table("proposal\nnod\nwave the hand\n")
    assert run("suggest-codes", path, "--codebook", "face-commands").stdout.splitlines()[1] == "nod,M60"
    codebook, examples = (
        table("code,name\nY,Nod\nW,Bye\n", "codes.csv"),
        table("proposal,code\nhand wave,W\n", "old.csv"),
    )
    printed = run("suggest-codes", path, "--codebook", codebook, "--learn-from", examples).stdout
    assert printed.splitlines()[1:] == ["nod,Y", "wave the hand,W"]


def test_a_table_of_one_column_is_not_cut_at_its_punctuation(table):
    printed = run("suggest-codes", table('proposal\nno smile; frown\n"look left, then right"\nnod | wink\n')).stdout
    assert [row["codes"] for row in csv.DictReader(io.StringIO(printed))] == ["AU4", "AU61+AU62", "M59+AU46"]
