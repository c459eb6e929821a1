#!/usr/bin/env bash
# Runs the Counter Chain paper's experiment on its testbed: a coordinator and eight worker hosts, here
# network namespaces, behind a 100 Mbit switch.
# Usage: scripts/testbed.sh [DIR] [FLAG...]
# The report goes in DIR (default: results). The flags are those of `counterchain reproduce`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bin=$(cd "$root" && realpath -m "${BUILD_DIR:-build}/bin")
lab=$root/tests/lab/lab.sh

if [[ ${1:-} == --help || ${1:-} == -h ]]; then
  sed -n 's/^# //p; /^set/q' "$0"
  exit
fi

if [[ -z ${LAB_ENCLOSED:-} ]]; then
  # A system that forbids namespaces should say so before the build.
  "$lab" enclose true
  "$root/scripts/build.sh" >&2
  source "$root/scripts/packages.sh"
  install_packages gnuplot-nox || echo "warning: the report will have no plots" >&2
  exec "$lab" enclose "$BASH" "$0" "$@"
fi

[[ ${1:--} == -* ]] || set -- --output "$@"
"$lab" up --bare --nodes 8 --link 100mbit
# The switch has no route out, and the paper's links were not encrypted either.
"$lab" serve "$bin" --insecure
# The user's own config must not change what is measured.
XDG_CONFIG_HOME=$("$lab" path) "$lab" run coordinator "$bin/counterchain" reproduce counter-chain \
  --quick --workers 'node[1-8]' --insecure "$@"
