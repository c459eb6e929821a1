#!/usr/bin/env bash
# Sends a message of eight processes through each eight workers, and compares the result with this
# host's. With a shared directory, it then has them seal a file there.
# Usage: SHARED_DIRECTORY=PATH_OR_EMPTY try_cluster.sh <LINES_OF_A_CLUSTER_FILE
set -euo pipefail
share=$(printenv SHARED_DIRECTORY)

work=$(mktemp -d)
trap 'rm -rf "$work" ${shared:+"$shared"}' EXIT
cd "$work"
# The user's own defaults, such as a key or a cipher, stay out of it.
settings=$HOME/.config/counterchain
export XDG_CONFIG_HOME=$work

random_hex() { od -An -vtx1 -N"$1" /dev/urandom | tr -d ' \n'; }

# Usage: on_workers CLUSTER_FILE ARGUMENT...
on_workers() {
  counterchain "${@:2}" --cluster "$1" --node-key "$settings/node.key" --stats stats.json --force
  if grep -B1 '"tasks": 0,' stats.json >&2; then
    echo "error: these workers did none of the work" >&2
    exit 1
  fi
}

random_hex 32 >key.hex
scheme=(--raw --cipher aes-256 --mode cc --processes 8 --key-hex-file key.hex)
counter=(--iv-hex "0$(random_hex 16 | cut -c2-)")
head -c 1M /dev/urandom >message
counterchain encrypt "${scheme[@]}" "${counter[@]}" message -o expected
split --lines 8 - eight.

for eight in eight.*; do
  on_workers "$eight" encrypt "${scheme[@]}" "${counter[@]}" message -o encrypted
  cmp expected encrypted
  counterchain decrypt -q "${scheme[@]}" encrypted --cluster "$eight" \
    --node-key "$settings/node.key" | cmp message -
done

[[ $share ]] || exit 0
shared=$(mktemp -d -p "$share")
head -c 16M /dev/urandom >"$shared/plain"
chmod g+rX "$shared" "$shared/plain"
counterchain keygen -q -o file.key
for eight in eight.*; do
  on_workers "$eight" encrypt -k file.key --shared "$share" "$shared/plain" -o "$shared/sealed"
  counterchain decrypt -k file.key "$shared/sealed" | cmp "$shared/plain" -
done
