import re
from pathlib import Path

import counterchain
import pytest
from counterchain import _keywords
from program_help import commands, flags_in_help

ROOT = Path(__file__).parents[2]
SOURCES = "".join(
    path.read_text()
    for folder in ("common", "coordinator")
    for path in (ROOT / folder).rglob("*.[ch]pp")
)


def flags_of(command):
    return {flag.lstrip("-") for flag in flags_in_help("counterchain", command)}


def test_every_setting_and_command_that_a_message_names_exists():
    flags = {name: flags_of(name) for name in commands()}
    named = set(re.findall(r'\bSetting(?: \w+)?\{\s*"([^"]*)"', SOURCES))
    assert {"force", "k"} <= named <= set().union(*flags.values())
    mentions = re.findall(r'\bSubcommand(?: \w+)?\{\s*"([^"]*)"(?:,\s*(\{\{.*?\}\}))?', SOURCES)
    assert ("decrypt", '{{"salvage"}}') in mentions
    for command, settings in mentions:
        assert set(re.findall(r'\{"([^"]*)"', settings)) <= flags[command]


@pytest.mark.parametrize(
    ("command", "only_keywords", "only_flags"),
    [
        (
            "archive",
            {"recipients"},
            {"recipient", "no_configured_keys", "output", "stats", "trace"},
        ),
        ("prune", {"recipients"}, {"recipient", "stats", "trace"}),
        ("snapshots", set(), {"json"}),
        ("diff", set(), {"json"}),
    ],
)
def test_the_keywords_of_a_call_are_its_commands_flags(command, only_keywords, only_flags):
    keywords = set(getattr(_keywords, command.title()).__annotations__)
    flags = {flag.replace("-", "_") for flag in flags_of(command) if len(flag) > 1}
    assert keywords - flags == only_keywords | {"keys", "passphrase", "key_passphrase"}
    assert flags - keywords == only_flags | {
        *("key", "ask_passphrase", "ask_key_passphrase"),
        *("config", "quiet", "verbose", "version", "help", "usage"),
    }


def test_a_keyword_of_another_call_is_refused():
    with pytest.raises(TypeError, match="unexpected keyword 'salvage'"):
        counterchain.encrypt(b"", keys="my.key", salvage=True)
