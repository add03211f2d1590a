"""The same work through the Python package, which should add at most a tenth to the C++ API's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import statsmodels.api as sm

import oddsmith
from bench import data
from bench.fits import multinomial_rows, with_factors
from bench.harness import Result, benchmark, best_time, require_close, run_cpp, run_r

TASKS: dict[str, Callable[[Any], oddsmith.Result]] = {
    "fit": lambda frame: oddsmith.fit("y ~ .", frame),
    "profile": lambda frame: oddsmith.fit("y ~ .", frame, ci="profile"),
    "firth": lambda frame: oddsmith.fit("y ~ .", frame, ci="profile", firth=True),
    "terms": lambda frame: oddsmith.test("y ~ .", frame),
}


def beside_cpp(work: str, task: str, columns: dict[str, Any]) -> Result:
    frame = pa.table(columns).to_pandas()
    theirs = run_cpp(task, "y ~ .", columns)
    seconds = best_time(lambda: TASKS[task](frame), 5)
    ours = TASKS[task](frame)
    if task == "fit":
        require_close("an estimate", ours.coef, theirs["coef"], 1e-6 * np.asarray(ours.std_error))
    else:
        column, key = ("lr_statistic", "lr") if task == "terms" else ("conf_low", "low")
        require_close(column, ours.to_arrays()[column], theirs[key], 1e-8)
    return Result(f"From pandas: {work}", seconds, {"the C++ API": theirs["seconds"]}, 1 / 1.1)


def dense(work: str, task: str, rows: int, width: int) -> Result:
    return beside_cpp(f"{work} {rows:,} × {width}", task, data.named(*data.binary(rows, width)))


@benchmark
def python_medium() -> Result:
    return dense("fit", "fit", 1_000_000, 50)


@benchmark
def python_tall() -> Result:
    return dense("fit", "fit", 10_000_000, 8)


@benchmark
def python_wide() -> Result:
    return dense("fit", "fit", 100_000, 500)


@benchmark
def python_factors() -> Result:
    return beside_cpp("fit 1,000,000 rows with 8 factors", "fit", with_factors(1_000_000)[0])


@benchmark
def python_multinomial() -> Result:
    return beside_cpp("multinomial 200,000 × 20", "fit", multinomial_rows()[0])


@benchmark
def python_profile() -> Result:
    return dense("profile intervals", "profile", 50_000, 20)


@benchmark
def python_terms() -> Result:
    return dense("test each term", "terms", 50_000, 20)


@benchmark
def python_firth() -> Result:
    return dense("Firth with profile intervals", "firth", 5_000, 20)


@benchmark
def python_small() -> Result:
    x, y = data.binary(450, 5)
    columns = data.named(x, y)
    frame = pa.table(columns).to_pandas()
    calls = 500
    loop = f"for (i in 1:{calls}) s <- summary(glm(y ~ ., binomial, d)); coef(s)[, 1]"
    r_seconds, estimates = run_r(loop, columns)
    fit = oddsmith.fit("y ~ .", frame)
    require_close("an estimate", fit.coef, estimates, 1e-5 * np.asarray(fit.std_error))
    # A mean, as R's time is.
    seconds = best_time(lambda: [oddsmith.fit("y ~ .", frame).n for _ in range(calls)], 1) / calls
    formula = "y ~ " + " + ".join(list(columns)[1:])
    peers = {
        "R glm and summary": r_seconds / calls,
        "statsmodels": best_time(lambda: sm.Logit.from_formula(formula, frame).fit(disp=0).bse, 20),
    }
    return Result("From pandas: fit 450 × 5", seconds, peers, 4)
