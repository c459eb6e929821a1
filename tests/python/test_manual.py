import re
import subprocess
import sys
from pathlib import Path

# It registers the URLs' protocol, as the entry point does in an installed package.
import counterchain.filesystem  # noqa: F401
import pytest

ROOT = Path(__file__).parents[2]
# An example, and what it prints if that follows at once.
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.S | re.M)


@pytest.fixture(autouse=True)
def empty(directory, monkeypatch):
    Path("empty").mkdir()
    monkeypatch.chdir("empty")


def follow(page, *flags):
    """What differs from the page."""
    command = [sys.executable, ROOT / "tests/support/follow_manual.py", page, *flags]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    assert (done.returncode == 0) == (done.stderr == "")
    return done.stderr


def test_the_python_examples_print_what_the_page_shows(capsys):
    manual = (ROOT / "docs/python.md").read_text()
    examples = EXAMPLE.findall(manual)
    assert len(examples) == manual.count("```python") > 0
    assert sum(bool(shown) for _, shown in examples) == manual.count("```text")
    names = {}
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown, code


# The third walk needs hosts, so tests/lab/test.sh follows it.
@pytest.mark.parametrize("walk", ["Back up a folder", "Run the paper's experiment"])
def test_the_tutorial_shows_what_a_terminal_does(walk):
    assert follow(ROOT / "docs/tutorial.md", "--terminal", "--section", walk) == ""


@pytest.mark.parametrize("page", ["commands.md", "security.md"])
def test_the_examples_print_what_the_page_shows(page):
    assert follow(ROOT / "docs" / page) == ""


def test_the_examples_of_backups_restore_the_data():
    assert follow(ROOT / "docs/backups.md") == ""
    checks = """
        diff -r -x draft.tmp data restored; diff -r data/reports part/reports; diff -r data resumed
        counterchain verify -k next.key shared.cch
        counterchain extract -k my.key blind.cch -o blind; diff -r data blind
        counterchain decrypt -k my.key data.tar.cch | tar -d"""
    subprocess.run(["bash", "-ec", checks], check=True)


@pytest.mark.parametrize(
    "block", ["console\n$ echo 3 files\n2 files", "console\n$ false", "sh\nfalse\ntrue"]
)
def test_a_wrong_example_is_found(block):
    Path("page.md").write_text(f"```{block}\n```\n")
    assert "and prints" in follow("page.md")
