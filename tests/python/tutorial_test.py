"""Runs the tutorial's commands, and holds what they print to what it shows."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "tutorial.md").read_text()


def blocks(kind):
    return "".join(re.findall(rf"^```{kind}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))


def numbers(text):
    return re.findall(r"(?<= )-?\d[\d.]*", text)


def to_its_last_digit(word):
    return pytest.approx(float(word), abs=1.1 * 10 ** -len(word.partition(".")[2]))


def test_the_tutorial():
    printed = subprocess.run(["bash", "-euc", blocks("sh")], stdout=subprocess.PIPE, text=True, check=True).stdout
    shown = numbers(blocks("text"))
    assert shown
    assert list(map(float, numbers(printed))) == list(map(to_its_last_digit, shown))
