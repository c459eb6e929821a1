#!/usr/bin/env bash
# Archives a real tree on each placement of one host, restores it there, and compares everything.
# Usage: tests/portability/whole_tree.sh [TREE]    The default is /usr, for which it needs root.
# TMPDIR needs room for the tree and its archive. PROGRAMS names another folder than build/bin.
set -euo pipefail
tree=$(realpath "${1:-/usr}")
cd "$(dirname "$0")/../.."
source scripts/packages.sh
install_packages rsync
PATH=${PROGRAMS:-$PWD/build/bin}:$PATH
cd "$(mktemp -d)"
workers=()
trap 'kill "${workers[@]}"; rm -rf "$PWD"' EXIT

counterchain keygen -q -o key
counterchain keygen -q --node -o node
for name in one two; do
  counterchain-worker --listen 127.0.0.1:0 --threads 1 --share / --node-key node \
    --allow node.pub 2>"$name.log" &
  workers+=($!)
  until grep -q 'listening on' "$name.log"; do
    kill -0 $!
    sleep 0.1
  done
  echo "$(sed -n 's/.*listening on //p' "$name.log") $(grep -v '^#' node.pub)" >>cluster
done
# As ssh would, but here. Its last argument is the command.
# shellcheck disable=SC2016 # That script expands these.
printf '#!/bin/bash\n[[ " $* " == *" -G "* ]] || exec sh -c "${@: -1}"\n' >log-in
chmod +x log-in

for placement in '--threads 2' '--local 2' '--local 2 --shared /' \
  '--cluster cluster --node-key node' '--cluster cluster --node-key node --shared /' \
  '--ssh localhost --ssh-command ./log-in --shared /'; do
  read -ra flags <<<"-k key $placement"
  started=$SECONDS
  counterchain archive "$tree" -o box "${flags[@]}"
  counterchain extract box -o out "${flags[@]}"
  diff /dev/null <(rsync -aniHAX --delete --modify-window=-1 "$tree/" out/)
  diff -r --no-dereference "$tree" out
  echo "ok  $placement ($((SECONDS - started)) s)"
  rm -rf box out
done
