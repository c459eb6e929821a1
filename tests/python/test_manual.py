import re
import tarfile
from pathlib import Path

import pandas

ROOT = Path(__file__).parents[2]


def test_the_examples_run_as_printed(plain, capsys):
    Path("my.key").unlink()
    Path("my.key.pub").unlink()
    Path("notes.txt").write_text("remember this")
    Path("large").write_bytes(plain)
    with tarfile.open("data.tar", "w") as archive:
        archive.add("large")
        archive.add("notes.txt")
    Path("reports").mkdir()
    Path("reports/june.txt").write_text("a good month")
    names = {"table": pandas.DataFrame({"number": [1, 2, 3]})}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
        exec(example, names)
    assert capsys.readouterr().out == "b'remember this'\njune.txt changed ['content']\n"
    assert names["earlier"] == b"a good month"
    assert len(names["report"].dropped) == 1
    assert names["text"] == names["in_a_worker"].read("june.txt") == b"corrected"
    assert names["sales"].equals(names["table"])
    assert len(names["lazy"]) == names["rows"] == 3
    assert names["again"].equals(names["table"])
