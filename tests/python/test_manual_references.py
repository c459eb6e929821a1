"""The manual's links resolve, its flags exist, and its reference has every flag."""

import functools
import re
import subprocess
from pathlib import Path

import pytest
from program_help import commands, flags_in_help

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)
SPAN = re.compile(r"`([^`]+)`")
FLAG = re.compile(r"(?<![^\s\[(])(?:--[a-z][a-z-]*|-[a-zA-Z](?![\w=]))")
# The changelog says what has taken their place.
REMOVED = {"--input-fd", "--output-fd"}


@functools.cache
def flags_by_command():
    flags = {name: flags_in_help("counterchain", name) for name in commands()}
    return flags | {"counterchain-worker": flags_in_help("counterchain-worker")}


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    assert len(set(anchors)) == len(anchors), f"{page.name} has one heading twice"
    return anchors


def broken_links(text, page):
    broken = []
    for link in re.findall(r"\]\(([^)]*)\)", SPAN.sub("", BLOCK.sub("", text))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not re.match("https://", link) and (
            not target.exists() or (anchor and anchor not in anchors_in(target))
        ):
            broken.append(link)
    return broken


def commands_in(text):
    """Each simple command of the code spans and the shell blocks, and whether it is in a span."""
    lines = [(span.replace("\n", " "), True) for span in SPAN.findall(BLOCK.sub("", text))]
    for kind, block in BLOCK.findall(text):
        typed = {"sh": r".+", "console": r"(?<=\$ ).+"}.get(kind, r".*counterchain.* -.*")
        lines += [(line, False) for line in re.findall(typed, block.replace("\\\n", " "))]
    for line, is_span in lines:
        for command in re.split(r"[|;&)]|\$\(", re.sub(r"'[^']*'| #.*", "", line)):
            yield command.strip(), is_span


def unknown_flags(text):
    known = flags_by_command()
    any_command = set().union(*known.values())
    unknown = set(re.findall(r"(?<!\S)--[a-z-]*[a-z]", SPAN.sub("", BLOCK.sub("", text))))
    unknown -= any_command
    for command, is_span in commands_in(text):
        command = re.sub(r"^(sudo |\w+=\S* )+", "", command)
        first = command.partition(" ")[0]
        if ours := re.search(
            r"(?:^|[ /])(?:counterchain +|(?=counterchain-worker ))(\S+)", command
        ):
            is_any = ours[1] == "COMMAND" or ours[1].startswith("-")
            command, takes = (
                command[ours.start() :],
                any_command if is_any else known.get(ours[1], set()),
            )
        elif is_span and first in known:
            takes = known[first]
        elif first.startswith("-"):
            takes = any_command
        elif first.endswith(".sh") and (ROOT / first).is_file():
            takes = set(re.findall(r"-[\w-]+", (ROOT / first).read_text()))
        else:
            continue
        unknown |= set(FLAG.findall(command)) - takes
    return unknown


@each_page
def test_every_link_resolves(page):
    assert broken_links(page.read_text(), page) == []


def test_the_pages_that_the_sources_name_exist():
    folders = ["ansible", "cmake", "common", "coordinator", "proto", "scripts", "tests", "worker"]
    search = ["grep", "-rIohE", r"\bdocs/[a-z]+\.md", *folders]
    names = subprocess.check_output(search, cwd=ROOT, text=True)
    assert [name for name in names.split() if not (ROOT / name).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


@each_page
def test_every_flag_in_the_manual_exists(page):
    assert unknown_flags(page.read_text()) == (REMOVED if page.name == "changelog.md" else set())


def test_the_reference_has_a_row_for_every_flag():
    reference = (ROOT / "docs/commands.md").read_text()

    def rows_under(heading):
        level = heading.partition(" ")[0]
        section = re.split(rf"\n#{{1,{len(level)}}} ", reference.split(f"\n{heading}\n")[1])[0]
        cells = re.findall(r"^\| ([^|]*)\|", section, re.M)
        return set(FLAG.findall(" ".join(SPAN.findall(" ".join(cells)))))

    shared = {"counterchain-worker": rows_under("### General flags")}
    missing = {
        command: flags
        - shared.get(command, rows_under("## Shared flags"))
        - rows_under(f"### `{command}`")
        for command, flags in flags_by_command().items()
    }
    assert {"archive", "audit"} < missing.keys()
    assert {command: flags for command, flags in missing.items() if flags} == {}


def test_the_checks_find_faults():
    links = "[a](gone.md) [b](#gone) [c](README.md#gone) [d](README.md#limits)"
    assert broken_links(links, PAGES[0]) == ["gone.md", "#gone", "README.md#gone"]
    flags = """--bare `--gone` `prune --update` `rsync --archive` `sudo scripts/build.sh --fast`
```crontab
0 2 * * * counterchain archve -k my.key
```
```console
$ tar -c data | counterchain encrypt -k my.key -z --delete
```"""
    assert unknown_flags(flags) == {
        "--bare",
        "--gone",
        "--update",
        "--fast",
        "-k",
        "-z",
        "--delete",
    }
