#!/usr/bin/env bash
# Times starting workers over SSH on eight booted lab hosts, and prints a Markdown row. Needs root.
# Ours is the whole of `status`, which also greets the workers and sees them out. Best of ROUNDS (20).
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/lab/checks/support.sh
source tests/lab/checks/launch.sh

export LAB=bench-$$
state=$(lab path)
share=$state/share
tarball=$(scripts/package.sh --portable)
trap 'lab down' EXIT
lab up
make_carol >&2
cp tests/bench/table.sh "$share/carol"

contest() {
  # shellcheck source=tests/bench/table.sh
  source ./table.sh
  local host round
  # shellcheck disable=SC2317 # time_once calls it.
  logins() {
    for host in node{1..8}; do ssh "$host" true & done
    wait
  }
  for ((round = 0; round < $1; ++round)); do
    time_once ours counterchain status --ssh 'node[1-8]' >/dev/null
    time_once 'ssh HOST true' logins
  done
  heading
  row "Starting eight workers" ours 'ssh HOST true' time 1.5
}
{ declare -f contest && echo "contest ${ROUNDS:-20}"; } >"$share/carol/contest.sh"
as_carol source ./contest.sh
