#!/usr/bin/env bash
# Encrypts a file with Counter Chain on eight worker processes, and gets it back.
# Usage: scripts/demo.sh [FILE]    The default is the counterchain program itself.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bin=$(cd "$root" && realpath -m "${BUILD_DIR:-build}/bin")
file=$(realpath -m -- "${1:-$bin/counterchain}")
if (($# > 1)) || [[ $# == 1 && ! (-f $file && -r $file) ]]; then
  echo "usage: scripts/demo.sh [FILE], where FILE is a readable regular file" >&2
  exit 2
fi

"$root/scripts/build.sh"
PATH=$bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$file" input
# The user's own config must not change what is shown.
export XDG_CONFIG_HOME=$work

step() { printf '\n== %s\n' "$*"; }
show() {
  echo "\$ $*"
  "$@" 2>&1
}

flip_one_bit() {
  local offset=$(($(stat -c %s "$1") - 20)) byte
  byte=$(od -An -tu1 -j "$offset" -N1 "$1")
  printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$offset" conv=notrunc status=none
}

step "Encrypt $file as eight processes, on eight workers"
od -An -tx1 -N32 /dev/urandom >key.hex
show counterchain encrypt --raw --key-hex-file key.hex --processes 8 --local 8 -v input -o message

step "Decrypt it, and compare"
show counterchain decrypt --raw --key-hex-file key.hex --local 8 message -o decrypted
show cmp input decrypted
echo "The two are identical."
rm message decrypted

step "Seal a copy, which is how real data should be kept"
show counterchain keygen -o demo.key
show counterchain encrypt -k demo.key input -o sealed
show counterchain verify -k demo.key sealed

step "Flip one bit of it, and try to open it"
flip_one_bit sealed
status=0
show counterchain decrypt -k demo.key sealed -o opened || status=$?
if ((status != 1)) || [[ -e opened ]]; then
  echo "The damaged file was not refused as it should be." >&2
  exit 1
fi
echo "It was refused, and nothing was written."

step "The paper's experiment on 1, 2, 4 and 8 nodes, over a simulated LAN"
echo "scripts/testbed.sh runs it over real sockets, and keeps the report."
show counterchain reproduce counter-chain --quick -q
