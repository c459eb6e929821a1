"""Moves a host to a package and a worker's unit, or else back to the ones that it had.

package  A .deb or .tar.gz on the host, which becomes the kept one. Without it, the kept package is
         installed again only if the programs are no longer its own.
keep     False leaves the kept package as it is.
unit     The text of the worker's service. A host that has no worker leaves it out.
restart  Restarts the worker even if nothing else calls for it.
state    `absent` removes the programs.

A failure sets `harmful` if it would probably stop other hosts' workers too. A change of package
returns `previous_package` and `previous_unit`, with which another call goes back.
"""

from __future__ import annotations

import hashlib
import os
import shutil
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

CACHE = Path("/var/cache/counterchain")
KEPT_PACKAGES = [CACHE / "counterchain.deb", CACHE / "counterchain.tar.gz"]
PREVIOUS_PACKAGES = {".deb": CACHE / "previous.deb", ".gz": CACHE / "previous.tar.gz"}
KEPT_CHECKSUM = CACHE / "programs.sha256"
# A tarball's programs are linked from here too, since sudo's PATH may lack /usr/local/bin.
PROGRAMS = [Path("/usr/bin/counterchain"), Path("/usr/bin/counterchain-worker")]
UNPACKED = Path("/usr/local/lib/counterchain")
SERVICE = "counterchain-worker"
UNIT = Path("/etc/systemd/system/counterchain-worker.service")
WORKER_KEY = Path("/etc/counterchain/worker.key")


class Failure(Exception):
    pass


class StartFailure(Failure):
    pass


def run(*words: object) -> str:
    status, output, errors = module.run_command(
        ["env", "DEBIAN_FRONTEND=noninteractive", "TZ=UTC", *map(str, words)],
        expand_user_and_vars=False,
    )
    if status != 0:
        raise Failure(errors.strip() or f"{words[0]} ended with status {status}")
    return str(output).strip()


def succeeds(*words: object) -> bool:
    try:
        run(*words)
    except Failure:
        return False
    return True


def apt(*words: object) -> None:
    run("apt-get", "--yes", "-o", "DPkg::Lock::Timeout=120", *words)


def remove_deb() -> None:
    if succeeds("dpkg-query", "--status", "counterchain"):
        apt("purge", "counterchain")


def remove_tarball() -> None:
    for program in PROGRAMS:
        if program.is_symlink() and UNPACKED in Path(os.readlink(program)).parents:
            program.unlink()
    if UNPACKED.exists():
        shutil.rmtree(UNPACKED)


def install_deb(package: Path) -> None:
    # A rollback, or a build of uncommitted edits, may have a lower version or the same.
    words = ["install", "--reinstall", "--allow-downgrades", "--no-install-recommends", package]
    try:
        apt(*words)
    except Failure:
        apt("update")
        apt(*words)
    remove_tarball()


def install_tarball(package: Path) -> None:
    fresh = UNPACKED.with_suffix(".new")
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir(parents=True)
    try:
        flags = ["--strip-components=1", "--no-same-owner", "--no-same-permissions"]
        run("tar", "-xzf", package, "-C", fresh, *flags)
        for program in PROGRAMS:
            if not (fresh / "bin" / program.name).is_file():
                raise Failure(f"the tarball's top folder has no bin/{program.name}")
        remove_deb()
        remove_tarball()
        fresh.rename(UNPACKED)
    finally:
        shutil.rmtree(fresh, ignore_errors=True)
    for program in PROGRAMS:
        if os.path.lexists(program):
            program.unlink()
        program.symlink_to(UNPACKED / "bin" / program.name)


def install(package: Path) -> None:
    (install_deb if package.suffix == ".deb" else install_tarball)(package)


def checksum_of_programs() -> str:
    contents = b"".join(program.read_bytes() for program in PROGRAMS if program.exists())
    return hashlib.sha256(contents).hexdigest()


def keep(package: Path) -> None:
    kept = next(path for path in KEPT_PACKAGES if path.suffix == package.suffix)
    package.replace(kept)
    for other in KEPT_PACKAGES:
        if other != kept and other.exists():
            other.unlink()
    KEPT_CHECKSUM.write_text(checksum_of_programs())


def set_aside(kept: Path) -> Path:
    for previous in PREVIOUS_PACKAGES.values():
        previous.unlink(missing_ok=True)
    os.link(kept, PREVIOUS_PACKAGES[kept.suffix])
    return PREVIOUS_PACKAGES[kept.suffix]


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""


def worker_is_running() -> bool:
    return succeeds("systemctl", "is-active", SERVICE)


def worker_is_current() -> bool:
    """An earlier run may have been cut off between a change and its restart."""
    if not (worker_is_running() and succeeds("systemctl", "is-enabled", SERVICE)):
        return False
    started = run("systemctl", "show", SERVICE, "--property=ExecMainStartTimestamp", "--value")
    limit = int(run("date", "--date", started, "+%s")) + 1
    files = (PROGRAMS[1], WORKER_KEY, UNIT)
    return all(path.exists() and path.stat().st_ctime <= limit for path in files)


def start(unit: str) -> None:
    try:
        run(PROGRAMS[0], "--version")
    except Failure as failure:
        raise StartFailure(f"counterchain does not run: {failure}") from None
    if not unit:
        return
    UNIT.write_text(unit, encoding="utf-8")
    # This also rereads the unit.
    run("systemctl", "enable", SERVICE)
    if not succeeds("systemctl", "restart", SERVICE):
        log = module.run_command(["journalctl", "--unit", SERVICE, "--lines=8", "--output=cat"])[1]
        raise StartFailure(f"the worker does not start:\n{log.strip()}")


def roll_back(package: Path | None, kept: Path | None, old_unit: str) -> tuple[bool, str]:
    """Returns whether the host works as it did, and a sentence that says so."""
    if package and (kept is None or (kept == package and not old_unit)):
        return False, "There is no earlier package to roll back to."
    try:
        if kept and package not in (None, kept):
            install(kept)
        start(old_unit)
    except (Failure, OSError) as failure:
        return False, f"Rolling back failed too: {failure}"
    return True, "Rolled back, and the old worker is running again." if old_unit else "Rolled back."


def switch(offered: Path | None, unit: str, restart: bool, keeps: bool) -> None:
    kept = next((path for path in KEPT_PACKAGES if path.exists()), None)
    package = offered or (kept if text_of(KEPT_CHECKSUM) != checksum_of_programs() else None)
    old_unit = text_of(UNIT) if unit else ""
    steps = ["install the package"] if package else []
    if unit and (package or restart or unit != old_unit or not worker_is_current()):
        steps.append("restart the worker" if old_unit else "start the worker")
    result: dict[str, Any] = {
        "changed": bool(steps),
        "diff": [{"prepared": step} for step in steps],
    }
    if unit != old_unit:
        headers = {"before_header": str(UNIT), "after_header": str(UNIT)}
        result["diff"].append({"before": old_unit, "after": unit, **headers})
    if module.check_mode or not steps:
        module.exit_json(**result)

    was_running = bool(unit) and worker_is_running()
    old_checksum = checksum_of_programs()
    try:
        if package:
            install(package)
        start(unit)
    except (Failure, OSError) as failure:
        has_new_unit = old_unit and old_unit != text_of(UNIT)
        has_new_package = package and isinstance(failure, StartFailure)
        if not (has_new_unit or has_new_package or checksum_of_programs() != old_checksum):
            module.fail_json(msg=str(failure))
        recovered, outcome = roll_back(package, kept, old_unit)
        harmful = isinstance(failure, StartFailure) and (was_running or recovered)
        module.fail_json(msg=f"{failure}\n{outcome}", harmful=harmful, outcome=outcome)
    if keeps and kept and offered and offered not in PREVIOUS_PACKAGES.values():
        result.update(previous_package=str(set_aside(kept)), previous_unit=old_unit or unit)
    if package and (keeps or package == kept):
        keep(package)
    module.exit_json(**result)


def uninstall() -> None:
    present = UNPACKED.exists() or succeeds("dpkg-query", "--status", "counterchain")
    if not module.check_mode:
        remove_deb()
        remove_tarball()
    module.exit_json(changed=present)


if __name__ == "__main__":
    module = AnsibleModule(
        {
            "package": {"default": ""},
            "unit": {"default": ""},
            "keep": {"type": "bool", "default": True},
            "restart": {"type": "bool", "default": False},
            "state": {"choices": ["present", "absent"], "default": "present"},
        },
        supports_check_mode=True,
    )
    given = module.params
    os.umask(0o022)
    try:
        if given["state"] == "absent":
            uninstall()
        else:
            switch(
                Path(given["package"]) if given["package"] else None,
                given["unit"],
                given["restart"],
                given["keep"],
            )
    except (Failure, OSError) as failure:
        module.fail_json(msg=str(failure))
