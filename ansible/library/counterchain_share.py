"""Keeps the shared directory and its group, with a record of how it found them.

state=present   Makes the group `gid` with `members`, and gives it the directory `path`, if any. One
                that other people use is refused, unless `take_over` is set.
state=restored  Puts each recorded directory back as it was, unless that would lock a user out.
state=absent    Removes the group, unless its members may need it to reach their files.
"""

from __future__ import annotations

import grp
import json
import os
import pwd
import stat
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

GROUP = "counterchain-share"
MODE = 0o2770
GROUP_BITS = stat.S_ISGID | stat.S_IRWXG
# Not in the share, where users could forge it, nor in /etc/counterchain, which it may outlive.
RECORD = Path("/var/lib/counterchain/shares.json")

steps: list[str] = []


def step(description: str) -> bool:
    """Notes a change, and returns whether to make it."""
    steps.append(description)
    return not module.check_mode


def run(*words: object) -> None:
    module.run_command(list(map(str, words)), check_rc=True, expand_user_and_vars=False)


def load_record() -> dict[str, Any]:
    if RECORD.exists():
        return dict(json.loads(RECORD.read_text()))
    return {"made_group": False, "directories": {}}


def save_record(record: dict[str, Any]) -> None:
    if record != load_record() and step(f"write {RECORD}"):
        RECORD.parent.mkdir(exist_ok=True)
        draft = RECORD.with_suffix(".new")
        draft.write_text(json.dumps(record, indent=2) + "\n")
        draft.replace(RECORD)


def find_group() -> grp.struct_group | None:
    try:
        return grp.getgrnam(GROUP)
    except KeyError:
        return None


def groups_of(account: pwd.struct_passwd) -> list[int]:
    return os.getgrouplist(account.pw_name, account.pw_gid)


def has_group(path: str, gid: int) -> bool:
    return os.path.isdir(path) and os.stat(path).st_gid == gid


def set_access(path: str, gid: int, mode: int) -> None:
    if step(f"give {path} the group {gid} and the mode {mode:04o}"):
        os.chown(path, -1, gid)
        os.chmod(path, mode)


def refuse_unless_writable(path: str, gid: int) -> None:
    nearest = next(place for place in (Path(path), *Path(path).parents) if os.path.lexists(place))
    if not os.path.isdir(nearest):
        module.fail_json(msg=f"{nearest} is not a directory. Name one in counterchain_share.")
    if not os.access(nearest, os.R_OK | os.W_OK):
        module.fail_json(
            msg=f"Root may not change {nearest}, as on NFS with root_squash. On the file server, "
            f"give {path} the group {gid} and the mode {MODE:o}."
        )


def refuse_unless_free(path: str, take_over: bool) -> None:
    if os.stat(path).st_mode & stat.S_IWOTH:
        use = "is open to everyone"
    elif set(os.listdir(path)) - {"lost+found"}:
        use = "already holds files"
    else:
        return
    if not take_over:
        module.fail_json(
            msg=f"{path} {use}, and as the share it would be closed to all but {GROUP}. Name a new "
            f"directory in counterchain_share, such as {os.path.join(path, 'counterchain')}, or "
            "set counterchain_share_take_over=true."
        )


def share_directory(path: str, gid: int, take_over: bool, record: dict[str, Any]) -> None:
    entries = record["directories"]
    if has_group(path, gid) and os.stat(path).st_mode & GROUP_BITS == GROUP_BITS:
        entries.setdefault(path, {})["gid"] = gid
        save_record(record)
        return
    refuse_unless_writable(path, gid)
    if not os.path.exists(path):
        entries[path] = {"gid": gid, "made": True}
        save_record(record)
        if step(f"make {path}"):
            os.makedirs(path)
    else:
        refuse_unless_free(path, take_over)
        # What an earlier run left is not how the directory was found.
        if path not in entries or not has_group(path, entries[path]["gid"]):
            found = os.stat(path)
            entries[path] = {"old_gid": found.st_gid, "old_mode": stat.S_IMODE(found.st_mode)}
        entries[path]["gid"] = gid
        save_record(record)
    set_access(path, gid, MODE | (entries[path].get("old_mode", 0) & stat.S_ISVTX))


def share(path: str, gid: int, members: list[str], take_over: bool) -> None:
    group = find_group()
    if path:
        record = load_record()
        record["made_group"] |= group is None
        share_directory(os.path.normpath(path), gid, take_over, record)
    if (group is None or group.gr_gid != gid) and step(f"make {GROUP} the group {gid}"):
        run("groupmod" if group else "groupadd", "--gid", gid, GROUP)
    for member in members:
        is_member = group and group.gr_gid in groups_of(pwd.getpwnam(member))
        # gpasswd, unlike usermod, also takes an account from a directory service.
        if not is_member and step(f"add {member} to {GROUP}"):
            run("gpasswd", "--add", member, GROUP)


def could_use(uid: int, owner: int, gid: int, mode: int) -> bool:
    try:
        groups = groups_of(pwd.getpwuid(uid))
    except KeyError:
        groups = []
    shift = 6 if uid == owner else 3 if gid in groups else 0
    return uid == 0 or (mode >> shift) & 0o7 == 0o7


def restore_directory(path: str, entry: dict[str, int]) -> None:
    if entry.get("made"):
        if not os.listdir(path) and step(f"remove {path}"):
            os.rmdir(path)
    elif "old_mode" in entry:
        now = os.stat(path)
        old = entry["old_gid"], entry["old_mode"]
        files = (os.lstat(os.path.join(path, name)) for name in os.listdir(path))
        users = {file.st_uid for file in files if file.st_gid == entry["gid"]}
        differs = old != (now.st_gid, stat.S_IMODE(now.st_mode))
        if differs and all(could_use(user, now.st_uid, *old) for user in users):
            set_access(path, *old)
            if users and entry["old_mode"] & stat.S_IXOTH:
                module.warn(f"{path} is open to everyone again, and still holds users' files.")


def still_shared(record: dict[str, Any]) -> dict[str, dict[str, int]]:
    return {
        path: entry
        for path, entry in record["directories"].items()
        if has_group(path, entry["gid"])
    }


def restore() -> None:
    for path, entry in still_shared(load_record()).items():
        try:
            restore_directory(path, entry)
        except OSError as error:
            module.warn(f"{path} cannot be put back as it was: {error.strerror}")


def remove_group() -> None:
    group, record = find_group(), load_record()
    shares = ", ".join(still_shared(record))
    # A group that the record did not see made may own a directory that is not in it.
    if group and (shares or (group.gr_mem and not record["made_group"])):
        module.warn(
            f"The group {GROUP} stays on {os.uname().nodename}, so that its members can reach "
            f"their files in {shares or 'the share'}. Once those are moved, "
            + ("run remove.yml again." if shares else f"run: groupdel {GROUP}")
        )
        return
    if group and step(f"remove {GROUP}"):
        run("groupdel", GROUP)
    if RECORD.exists() and step(f"remove {RECORD}"):
        RECORD.unlink()
        if not os.listdir(RECORD.parent):
            RECORD.parent.rmdir()


if __name__ == "__main__":
    module = AnsibleModule(
        {
            "state": {"choices": ["present", "restored", "absent"], "default": "present"},
            "path": {"default": ""},
            "gid": {"type": "int"},
            "members": {"type": "list", "elements": "str", "default": []},
            "take_over": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    given = module.params
    os.umask(0o022)
    try:
        if given["state"] == "present":
            share(given["path"], given["gid"], given["members"], given["take_over"])
        elif given["state"] == "restored":
            restore()
        else:
            remove_group()
    except OSError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=bool(steps), diff={"prepared": "\n".join(steps)})
