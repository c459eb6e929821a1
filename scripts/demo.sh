#!/usr/bin/env bash
# Builds the programs, encrypts a file on eight worker processes and gets it back, backs up a folder,
# and reruns the Counter Chain paper.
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

step "Encrypt $file on eight workers"
show counterchain keygen -o demo.key
show counterchain encrypt -k demo.key --local 8 --segment-size 256KiB -v input -o sealed

step "Decrypt it, and compare"
show counterchain decrypt -k demo.key --local 8 sealed -o decrypted
show cmp input decrypted
echo "The two are identical."
rm decrypted

step "Flip one bit of it, and try to open it"
flip_one_bit sealed
status=0
show counterchain decrypt -k demo.key sealed -o opened || status=$?
if ((status != 1)) || [[ -e opened ]]; then
  echo "The damaged file was not refused as it should be." >&2
  exit 1
fi
echo "It was refused, and nothing was written."

step "Back up a folder, change it, and restore the earlier file"
mkdir folder
echo "the first draft" >folder/notes.txt
show counterchain archive -k demo.key folder -o backups --update
echo "a mistake" >folder/notes.txt
show counterchain archive -k demo.key folder -o backups --update
show counterchain snapshots -k demo.key backups
show counterchain extract -k demo.key backups notes.txt --snapshot latest~1 -o -

step "The Counter Chain paper's experiment on 1, 2, 4 and 8 nodes, over a simulated LAN"
show counterchain reproduce counter-chain --quick -q

step "Next, docs/tutorial.md takes you through these jobs. The programs are in $bin."
