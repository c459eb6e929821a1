"""Reads what the playbooks must know of a host, in one round trip. It changes nothing."""

from __future__ import annotations

import os
import pwd
import shutil
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

SETTINGS = Path("/etc/counterchain")
CACHE = Path("/var/cache/counterchain")
PROGRAM = "/usr/bin/counterchain"


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def homes_of(users: list[str]) -> dict[str, str]:
    homes = {}
    for user in users:
        try:
            homes[user] = pwd.getpwnam(user).pw_dir
        except KeyError:
            continue
    return homes


def program_runs(module: AnsibleModule) -> bool:
    if not os.access(PROGRAM, os.X_OK):
        return False
    # Through env, a program for another CPU fails like any other, and raises nothing.
    return not module.run_command(["env", PROGRAM, "--version"])[0]


def main() -> None:
    module = AnsibleModule(
        {"users": {"type": "list", "elements": "str", "default": []}}, supports_check_mode=True
    )
    module.exit_json(
        has_apt=bool(shutil.which("apt-get")),
        has_directories=SETTINGS.is_dir() and CACHE.is_dir(),
        has_gnuplot=bool(shutil.which("gnuplot")),
        has_kept_package=any(CACHE.glob("counterchain.*")),
        has_worker_key=(SETTINGS / "worker.key").exists(),
        program_runs=program_runs(module),
        allow=text_of(SETTINGS / "allow"),
        cluster=text_of(SETTINGS / "cluster"),
        homes=homes_of(module.params["users"]),
    )


if __name__ == "__main__":
    main()
