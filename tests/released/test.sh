#!/usr/bin/env bash
# Builds each release from git history, and tries its programs and library with today's.
# It keeps those builds in build/released, and uses loopback only.
set -euo pipefail
cd "$(dirname "$0")/../.."

releases=(2902597)
root=$PWD
today=$(realpath -m "${BUILD_DIR:-build}")
scripts/build.sh

work=$(mktemp -d)
workers=()
trap 'kill "${workers[@]}"; rm -rf "$work"' EXIT
export XDG_CONFIG_HOME=$work

# Usage: start_worker BUILD. Prints its line for a cluster file into the file `line`.
start_worker() {
  : >log
  "$1/bin/counterchain-worker" --listen 127.0.0.1:0 --node-key hand --allow boss.pub --threads 1 \
    --share . 2>log &
  workers+=($!)
  until grep -q 'listening on' log; do
    kill -0 $!
    sleep 0.05
  done
  echo "$(sed -n 's/.*listening on //p' log) $(<hand.pub)" >line
  rm log
}

# Usage: try_cluster COORDINATOR_BUILD OTHER_BUILD CLUSTER_FILE
try_cluster() {
  local ours=$1/bin/counterchain theirs=$2/bin/counterchain flags
  local cluster=(--cluster "$3" --node-key boss --force -q)
  "$ours" status --cluster "$3" --node-key boss >/dev/null
  for flags in '' --recheck '--shared .' '--shared . --recheck'; do
    read -ra flags <<<"$flags"
    "$ours" encrypt -k key plain -o sealed "${cluster[@]}" "${flags[@]}"
    "$theirs" decrypt -k key sealed | cmp - plain
    "$theirs" encrypt -k key plain -o sealed --force
    "$ours" decrypt -k key sealed --offset 1000 -o back "${cluster[@]}" "${flags[@]}"
    tail -c +1001 plain | cmp - back
  done
  for flags in '' "--mode cbc --iv-hex $(printf %032d 2)" "--mode gcm --iv-hex $(printf %024d 2)" \
    '--cipher serpent --mode ecb --block-keys lorenz96'; do
    read -ra flags <<<"--raw --key-hex $(printf %064d 1) $flags"
    "$ours" encrypt plain -o raw "${cluster[@]}" "${flags[@]}"
    "$theirs" decrypt -q raw "${flags[@]}" | cmp - plain
    "$ours" decrypt raw -o back "${cluster[@]}" "${flags[@]}"
    cmp back plain
  done
}

# Usage: try_archive CLUSTER_FILE
try_archive() {
  local flags
  for flags in '' '--shared .'; do
    read -ra flags <<<"-q -k key --cluster $1 --node-key boss --force $flags"
    "$today/bin/counterchain" archive plain -o archive "${flags[@]}"
    "$today/bin/counterchain" extract archive -o extracted "${flags[@]}"
    cmp extracted/plain plain
  done
}

# Usage: try_library BUILD
try_library() {
  rm -rf prefix program
  cmake --install "$1" --component library --prefix prefix >/dev/null
  cmake -G Ninja -S "$root/tests/released" -B program -DCMAKE_PREFIX_PATH="$PWD/prefix" >/dev/null
  cmake --build program >/dev/null
  program/headers "$root/tests/data/format-1"
}

cd "$work"
head -c 6400000 /dev/urandom >plain
for release in "${releases[@]}"; do
  old=$("$root/tests/released/build.sh" "$release")

  rm -f key* boss* hand*
  "$old/bin/counterchain" keygen -q -o key
  "$old/bin/counterchain" keygen -q --node -o boss
  "$today/bin/counterchain" keygen -q --node -o hand
  start_worker "$old"
  mv line old-worker
  start_worker "$today"
  mv line new-worker
  cat old-worker new-worker >both

  try_cluster "$old" "$today" new-worker
  try_cluster "$today" "$old" old-worker
  try_cluster "$old" "$today" both
  try_cluster "$today" "$old" both
  try_archive old-worker
  try_archive both
  try_library "$old"
  try_library "$today"
  echo "$release and today's build work together"
done
