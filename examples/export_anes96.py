"""Writes anes96.csv from the copy of the data that statsmodels ships."""

from pathlib import Path

from statsmodels.datasets import anes96

PARTIES = ["Democrat"] * 2 + ["Independent"] * 3 + ["Republican"] * 2
EDUCATION = ["grade school", "some high school", "high school", "some college"]
EDUCATION += ["college", "master", "doctorate"]
NUMBERS = {
    "age": "age",
    "income": "income",
    "selfLR": "ideology",
    "ClinLR": "clinton_ideology",
    "DoleLR": "dole_ideology",
    "TVnews": "tv_news",
    "popul": "population",
}


def main() -> None:
    source = anes96.load_pandas().data.astype(int)
    table = source[list(NUMBERS)].rename(columns=NUMBERS)
    table.insert(0, "vote", [("Clinton", "Dole")[code] for code in source["vote"]])
    table.insert(1, "party", [PARTIES[code] for code in source["PID"]])
    table.insert(2, "education", [EDUCATION[code - 1] for code in source["educ"]])
    table.to_csv(Path(__file__).with_name("anes96.csv"), index=False)


if __name__ == "__main__":
    main()
