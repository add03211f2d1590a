"""Arguments, exit statuses, and what reaches the terminal."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest


def on_terminal(oddsmith, *words, feed=None, **environment):
    """What a terminal receives. `feed` is written to standard input after a second."""
    reader, writer = pty.openpty()
    with subprocess.Popen(
        [oddsmith.program, *words],
        stdin=subprocess.PIPE,
        stdout=writer,
        stderr=writer,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment},
    ) as process:
        os.close(writer)
        if feed:
            time.sleep(1.5)
            process.stdin.write(feed)
        process.stdin.close()
        received = b""
        try:
            while chunk := os.read(reader, 4096):
                received += chunk
        except OSError:  # how Linux reports that the other end has closed
            pass
    os.close(reader)
    return received.decode()


@pytest.mark.parametrize("command", ["describe", "fit", "test", "evaluate", "predict"])
def test_help_has_examples_and_fits_the_page(oddsmith, command):
    overview = oddsmith.run("--help").stdout
    assert command in overview
    text = oddsmith.run(command, "--help").stdout
    assert f"Examples:\n  oddsmith {command} " in text
    assert max(map(len, (overview + text).splitlines())) <= 100
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in re.findall(r"--[a-z-]+", text) if f"`{name}" not in manual] == []


def test_version(oddsmith):
    assert re.fullmatch(r"oddsmith \d+\.\d+\.\d+\n", oddsmith.run("--version").stdout)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "describe, fit"),
        (["summary"], "no command 'summary'"),
        (["fit", "votes.csv"], "FORMULA"),
        (["fit", "votes.csv", "vote", "~", "age"], "quotes"),
        (["describe", "votes.csv", "--firth"], "no option --firth"),
        (["describe", "absent.csv"], "absent.csv"),
        (["evaluate", "votes.csv"], "--model"),
        (["predict", "votes.csv"], "--model"),
    ],
)
def test_bad_usage_names_its_cause(oddsmith, words, cause):
    assert cause in oddsmith.refusal(*words)


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("fit", ["--ci", "exact"], "wald or profile"),
        ("fit", ["--level", "95"], "0.95"),
        ("fit", ["--threads", "0"], "whole number"),
        ("fit", ["--per", "age"], "NAME=VALUE"),
        ("fit", ["--per", "age=5", "--per", "age=6"], "each name"),
        ("fit", ["--event", "Clinton"], "--event is given more than once"),
        ("test", ["--level", "0.9"], "no effect"),
        ("test", ["--drop", "age", "--against", "vote ~ 1"], "only one"),
        ("evaluate", ["--cutoff-step", "0.1"], "no effect"),
        ("evaluate", ["--vcov", "hc0"], "no effect"),
        ("evaluate", ["--plot", "roc.png"], ".svg"),
        ("evaluate", ["--model", "model.json"], "not both"),
    ],
)
def test_bad_options_name_their_cause(oddsmith, votes, command, options, cause):
    assert cause in oddsmith.refusal(command, *votes, *options)


@pytest.mark.parametrize("command", ["evaluate", "predict"])
@pytest.mark.parametrize("option", [["--firth"], ["--factor", "age"], ["--prevalence", "0.1"]])
def test_a_saved_model_takes_no_model_options(oddsmith, model, command, option):
    assert f"{option[0]} has no effect" in oddsmith.refusal(command, "votes.csv", *model, *option)


def test_lists_do_not_split_inside_parentheses(oddsmith):
    words = ["votes.csv", "vote ~ poly(age, 2) + income + tv_news", "--event", "Dole"]
    assert oddsmith.json("test", *words, "--drop", "poly(age, 2),income")["tests"][0]["df"] == 3


def test_a_reference_level_may_hold_a_comma_or_an_equals_sign(oddsmith):
    Path("t.csv").write_text("y,g\n" + '0,a\n1,a\n0,"x, >=5"\n1,"x, >=5"\n' * 3)
    for_level = ["--reference", "g=x, >=5"]
    assert oddsmith.json("fit", "t.csv", "y ~ g", *for_level)["references"] == {"g": "x, >=5"}


def test_a_full_disk_is_an_error(oddsmith, votes, model):
    with Path("/dev/full").open("w") as full:
        for words in (["fit", *votes], ["predict", "votes.csv", *model, "--format", "csv"]):
            assert "No space left" in oddsmith.run(*words, stdout=full, status=1).stderr


@pytest.mark.parametrize("form", ["text", "csv"])
def test_a_closed_pipe_is_quiet(oddsmith, model, form):
    reader, writer = os.pipe()
    os.close(reader)
    words = ["predict", "votes.csv", *model, "--format", form]
    assert oddsmith.run(*words, stdout=writer, status=-signal.SIGPIPE).stderr == ""
    os.close(writer)


def test_only_a_terminal_gets_colour(oddsmith, votes):
    assert "\x1b" not in oddsmith.run("fit", *votes).stdout
    assert "\x1b[1m" in on_terminal(oddsmith, "fit", *votes)
    assert "\x1b[1m" not in on_terminal(oddsmith, "fit", *votes, NO_COLOR="1")


def test_long_work_shows_progress_on_a_terminal(oddsmith):
    received = on_terminal(oddsmith, "describe", "-", feed=b"x\n1\n2\n", NO_COLOR="1")
    assert re.search(r"\.\.\. \d+\.\d s\r\r\x1b\[K2 rows", received)


def test_control_characters_never_reach_the_terminal(oddsmith):
    label = "z\x1b]0;title\x07\u202e"
    Path("t.csv").write_text("y,g\n" + f"0,a\n1,a\n0,{label}\n1,{label}\n" * 3, encoding="utf-8")
    oddsmith.run("fit", "t.csv", "y ~ g", "--save", "m.json")
    for words in (
        ["describe", "t.csv"],
        ["fit", "t.csv", "y ~ g", "--format", "csv"],
        ["fit", "t.csv", "g ~ y"],
        ["predict", "t.csv", "--model", "m.json", "--keep", "g", "--format", "csv"],
    ):
        received = on_terminal(oddsmith, *words, NO_COLOR="1")
        assert r"\u001b]0;title\u0007\u202e" in received
        assert not re.search("\x1b]|[\x07\u202e]", received)


def test_a_caret_stands_under_the_fault_in_a_formula(oddsmith):
    Path("t.csv").write_text('y,"a\nb",7\n0,1,2\n1,2,3\n')
    message, formula, caret = oddsmith.refusal("fit", "t.csv", "y ~ agee").splitlines()
    assert r"'a\nb'" in message
    assert message.endswith("if the header is missing, add one.")
    assert (formula, caret) == ("  y ~ agee", "      ^")
