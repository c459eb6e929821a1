import re
from pathlib import Path

# It registers the URLs' protocol, as the entry point does in an installed package.
import counterchain.filesystem  # noqa: F401

MANUAL = Path(__file__).parents[2] / "docs/python.md"
# An example, and what it prints if that follows at once.
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.S | re.M)


def test_the_examples_print_what_the_manual_shows(monkeypatch, capsys):
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    manual = MANUAL.read_text()
    examples = EXAMPLE.findall(manual)
    assert len(examples) == manual.count("```python") > 0
    assert sum(bool(shown) for _, shown in examples) == manual.count("```text")
    names = {}
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown, code
