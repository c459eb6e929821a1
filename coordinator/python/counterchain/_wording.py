"""The engine's messages name flags. This has them name keywords."""

import re
from collections.abc import Iterable

# Patterns, of which the first that matches counts. A worker's own flags stay flags.
_PHRASES = {
    r"runs with --insecure": "runs with --insecure",
    r"`counterchain keygen --node -o FILE`": "`keygen(FILE, node=True)`",
    r"`counterchain keygen(?: -o FILE)?`": "`keygen(FILE)`",
    r"`counterchain (archive|decrypt|encrypt|extract|list|rekey|verify)`": r"`\1()`",
    r"`decrypt --salvage`": "`decrypt(salvage=True)`",
    r"`counterchain (inspect|status)`": r"the command line's `\1`",
    r"a raw message needs --raw": "a raw message needs `decrypt_raw()`",
    r"leave out --raw": "use `encrypt()`",
    r"give a key of \d+ hex digits": "give `key` that many bytes, not hex digits",
    r"give --iv-hex with .* hex digits": "give `iv` that many bytes",
    r"--(iv|aad)-hex": r"`\1`",
    r"-o FILE(?:, or redirect stdout)?": "a path as the target",
    r"-k(?: FILE)?": "`keys`",
    r"-r(?: FILE\.pub)?": "`recipients`",
    r"--new-(key|recipient)(?: FILE(?:\.pub)?)?": r"`new_\1s`",
    r"--ask-passphrase": "`passphrase`",
    r"--ask-(key|new)-passphrase": r"`\1_passphrase`",
    r"--(padding|kernel) (pkcs7|zero|auto|scalar)": r'`\1="\2"`',
}
_SWITCHES = (
    "allow-weak|delete|drop-missing-disks|force|insecure|no-recipient-slots|recheck|salvage|slurm"
    "|trust-archive|update"
)
_VALUES = (
    "cipher|cluster|exclude|kernel|length|local|mode|node-key|node-speed|offset|padding|processes"
    "|(?:key-|new-)?passphrase-file|shared|ssh|ssh-command|task-size|threads|timeout"
    "|worker-program|workers"
)
_FLAGS = "|".join([*_PHRASES, f"--(?:{_SWITCHES})", f"--(?:{_VALUES})(?: FILE)?"])


def _reworded(words: str) -> str:
    for pattern, replacement in _PHRASES.items():
        if match := re.fullmatch(pattern, words):
            return match.expand(replacement)
    name = words.removeprefix("--").removesuffix(" FILE")
    value = "=True" if re.fullmatch(_SWITCHES, name) else ""
    return f"`{name.replace('-', '_')}{value}`"


def with_keywords(message: str, names: Iterable[str]) -> str:
    """The user's own `names` stay as they are, even if they look like flags."""
    kept = {name for name in names if "-" in name}
    first = "".join(re.escape(name) + "|" for name in sorted(kept, key=len, reverse=True))
    return re.sub(
        rf"(?<![\w/-])(?:{first}{_FLAGS})(?![\w-])",
        lambda found: found[0] if found[0] in kept else _reworded(found[0]),
        message,
    )
