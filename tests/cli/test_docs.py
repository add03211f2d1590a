"""Every `console` block in the documentation is run, and must print what it shows.

A page's commands run in order in one folder. A shown line "..." stands for any lines. With
ODDSMITH_REWRITE_DOCS=1, output that differs is written into the page.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [
    page
    for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def shows(shown, printed):
    lines = (
        "(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines()
    )
    return re.fullmatch("".join(lines), printed) is not None


def test_an_ellipsis_stands_for_whole_lines():
    assert shows("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not shows("a\n...\nd\n", "a\nb\nd\ne\n")
    assert not shows("", "a\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_they_show(oddsmith, page):
    def checked_step(step):
        command, shown = step.groups()
        script = f'oddsmith() {{ {shlex.quote(str(oddsmith.program))} "$@"; }}\n'
        script += command.replace("./dev run", "oddsmith")
        printed = subprocess.run(
            ["bash", "-c", script],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=60,
            check=False,
        ).stdout
        return step[0] if shows(shown, printed) else f"$ {command}\n{printed}"

    text = page.read_text(encoding="utf-8")
    true_text = BLOCK.sub(lambda block: f"```console\n{STEP.sub(checked_step, block[1])}```", text)
    if os.environ.get("ODDSMITH_REWRITE_DOCS") == "1":
        page.write_text(true_text, encoding="utf-8")
    else:
        assert text == true_text, "Run with ODDSMITH_REWRITE_DOCS=1, then check the prose."


def test_the_tutorial_shows_the_plot_that_it_draws(oddsmith):
    shown = ROOT / "docs/evaluation.svg"
    steps = STEP.findall("".join(BLOCK.findall((ROOT / "docs/tutorial.md").read_text("utf-8"))))
    command = next(command for command, _ in steps if "--plot" in command)
    oddsmith.run(*shlex.split(command.replace("\\\n", ""))[1:])
    if os.environ.get("ODDSMITH_REWRITE_DOCS") == "1":
        shown.write_bytes(Path("evaluation.svg").read_bytes())
    assert shown.read_bytes() == Path("evaluation.svg").read_bytes()
