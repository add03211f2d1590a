"""Each function gives what the command gives."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import oddsmith

FORMULA = "vote ~ age + ideology + party"
WORDS = ("votes.csv", FORMULA, "--event", "Dole")
CLASSES = "party ~ age + ideology"


@pytest.fixture
def fit(votes):
    return oddsmith.fit(FORMULA, votes, event="Dole")


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ([], {}),
        (["--ci", "profile", "--level", "0.9"], {"ci": "profile", "level": 0.9}),
        (["--per", "age=10"], {"per": {"age": 10}}),
        (["--where", "age >= 30"], {"where": "age >= 30"}),
        (["--reference", "party=Republican"], {"reference": {"party": "Republican"}}),
        (
            ["--factor", "ideology", "--reference", "ideology=4"],
            {"factor": "ideology", "reference": {"ideology": 4}},
        ),
        (["--weights", "tv_news"], {"weights": "tv_news"}),
        (["--sampling-weights", "income"], {"sampling_weights": "income"}),
        (["--vcov", "hc3"], {"vcov": "hc3"}),
        (["--cluster", "education"], {"cluster": "education"}),
        (["--firth"], {"firth": True}),
        (["--case-control"], {"case_control": True}),
        (["--prevalence", "0.02"], {"prevalence": 0.02}),
    ],
)
@pytest.mark.filterwarnings("ignore:Few clusters")
def test_fit(command, votes, words, options):
    result = oddsmith.fit(FORMULA, votes, event="Dole", **options)
    assert result.to_dict() == command("fit", *WORDS, *words)


def test_multinomial(command, votes):
    fit = oddsmith.fit(CLASSES, votes)
    assert fit.to_dict() == command("fit", "votes.csv", CLASSES, "--save", "model.json")
    assert fit.evaluate().to_dict() == command("evaluate", "votes.csv", CLASSES)
    predictions = fit.predict(votes)
    assert predictions.to_dict() == command("predict", "votes.csv", "--model", "model.json")
    assert np.asarray(predictions).sum(axis=1) == pytest.approx(1)
    assert list(predictions.to_pandas())[-1] == "probability_Republican"
    assert fit.coef["Republican:age"] == fit.coefficients[4]["estimate"]


@pytest.mark.parametrize("format", ["text", "csv", "markdown"])
def test_formats(command, fit, format):
    assert fit.render(format) == command("fit", *WORDS, format=format)


def test_printing(command, fit, votes):
    assert str(fit) + "\n" == command("fit", *WORDS, format="text")
    assert "<table" in fit._repr_html_()
    assert "924 more rows" in str(fit.predict(votes))


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ([], {}),
        (["--drop", "age,party"], {"drop": ["age", "party"]}),
        (["--against", "vote ~ age"], {"against": "vote ~ age"}),
        (["--hypothesis", "age = 0", "--level", "0.9"], {"hypothesis": "age = 0", "level": 0.9}),
    ],
)
def test_tests(command, fit, votes, words, options):
    expected = command("test", *WORDS, *words)
    assert fit.test(**options).to_dict() == expected
    assert oddsmith.test(FORMULA, votes, event="Dole", **options).to_dict() == expected


def test_a_smaller_model_may_use_other_columns(votes):
    votes["score"] = votes.party.map({"Democrat": 0, "Independent": 1, "Republican": 2})
    large, small = (oddsmith.fit(f"vote ~ {x}", votes, event="Dole") for x in ("party", "score"))
    ratio = large.test(against="~ score").tests[0]["lr"]["statistic"]
    assert ratio == pytest.approx(small.deviance - large.deviance)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ([], {}),
        (["--cutoff", "0.3"], {"cutoff": 0.3}),
        (["--cutoff", "mcc", "--cutoff-step", "0.01"], {"cutoff": "mcc", "cutoff_step": 0.01}),
    ],
)
def test_evaluate(command, fit, votes, words, options):
    expected = command("evaluate", *WORDS, *words)
    assert fit.evaluate(**options).to_dict() == expected
    assert oddsmith.evaluate(FORMULA, votes, event="Dole", **options).to_dict() == expected


def test_plot_and_table(command, fit):
    command("evaluate", *WORDS, "--plot", "theirs.svg", "--table", "cutoffs.csv")
    result = pickle.loads(pickle.dumps(fit.evaluate(table=True)))
    result.plot().save("ours.svg")
    assert Path("ours.svg").read_text() == Path("theirs.svg").read_text()
    assert result.plot("roc")._repr_svg_() != result.plot().svg
    theirs = np.genfromtxt("cutoffs.csv", delimiter=",", names=True)
    assert list(result.to_pandas("cutoffs")["cutoff"]) == list(theirs["cutoff"])
    assert result.to_pandas()["auc_estimate"].item() == result.auc["estimate"]


def test_model_files_are_the_commands(command, fit, votes):
    command("fit", *WORDS, "--save", "theirs.json")
    fit.save(Path("ours.json"))
    assert Path("ours.json").read_text() == Path("theirs.json").read_text()
    model, saved = oddsmith.load("theirs.json"), ("votes.csv", "--model", "ours.json")
    where = "age > 60"
    assert model.predict(votes).to_dict() == command("predict", *saved)
    assert oddsmith.predict(
        "theirs.json", votes, cutoff=0.3, keep=["income", "education"], where=where
    ).to_dict() == command(
        "predict", *saved, "--cutoff", "0.3", "--keep", "income,education", "--where", where
    )
    expected = command("evaluate", *saved, "--where", where, "--weights", "tv_news")
    assert oddsmith.evaluate(model, votes, where=where, weights="tv_news").to_dict() == expected
    assert fit.evaluate(votes, where=where, weights="tv_news").to_dict() == expected


def test_describe(command, votes):
    result = oddsmith.describe(votes, factor="ideology", where="age > 30")
    words = ("votes.csv", "--factor", "ideology", "--where", "age > 30")
    assert result.to_dict() == command("describe", *words)
    levels = result.to_pandas("levels")
    parties = levels[levels["column"] == "party"].set_index("name")["count"]
    assert dict(parties) == dict(votes.party[votes.age > 30].value_counts())


def test_results_pickle(fit, votes):
    for result in (fit, fit.test(), fit.evaluate(), fit.predict(votes), oddsmith.describe(votes)):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy.to_dict(), str(copy)) == (result.to_dict(), str(result))
        assert copy.to_pandas().equals(result.to_pandas())
        assert copy.to_polars().shape == result.to_pandas().shape


def test_a_pickled_fit_predicts_and_holds_no_rows(fit, votes):
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fit))))
    assert copy.predict(votes).to_dict() == fit.predict(votes).to_dict()
    assert copy.coef.to_dict() == fit.coef.to_dict()
    larger = oddsmith.fit(FORMULA, votes.loc[votes.index.repeat(10)], event="Dole")
    assert len(pickle.dumps(larger)) < 1.1 * len(pickle.dumps(fit))
    with pytest.raises(oddsmith.InputError, match="a pickle leaves out"):
        copy.test()


def test_labelled_values(fit):
    table = fit.to_pandas().set_index("term")
    assert fit.coef.to_pandas().tolist() == table["estimate"].tolist()
    assert fit.coef.names == table.index.tolist()
    assert np.array_equal(fit.std_error, np.sqrt(np.diag(fit.vcov)))
    assert fit.vcov["age", "ideology"] == np.asarray(fit.vcov)[1, 2]
    assert (fit.coef / fit.std_error)["age"] == table["statistic"]["age"]
    assert str(fit.coef).splitlines()[1].split() == ["age", f"{fit.coef[1]:.6g}"]
    with pytest.raises(KeyError, match="ideology"):
        fit.coef["idology"]


def test_predictions_keep_the_index_and_long_identifiers(fit, votes):
    new = votes.head(4).set_axis(list("abcd")).assign(id=2**60 + np.arange(4))
    new.loc["b", "party"], new.loc["c", "party"] = None, "Green"
    with pytest.warns(oddsmith.OddsmithWarning, match="Not scored"):
        frame = fit.predict(new, keep="id").to_pandas()
    assert frame.status.to_dict() == {"a": "ok", "b": "missing", "c": "unseen_level", "d": "ok"}
    assert list(frame.predicted.isna()) == list(frame.probability.isna()) == [0, 1, 1, 0]
    assert list(frame.id) == [str(2**60 + i) for i in range(4)]
    older = fit.predict(votes.set_axis(votes.index + 100), where="age > 80").to_pandas()
    assert list(older.index) == list(votes.index[votes.age > 80] + 100)
