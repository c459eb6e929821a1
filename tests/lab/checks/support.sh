# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.

nodes=(node{1..8})
# shellcheck disable=SC2034 # The checks use it.
cluster=(--cluster /etc/counterchain/cluster)

fail() {
  echo "error: $*" >&2
  exit 1
}

# Ends a check that cannot run here.
skip() {
  echo "$*"
  exit 77
}

lab() { tests/lab/lab.sh "$@"; }
as_alice() { lab run alice@coordinator "$@"; }
# as_alice reuses one SSH connection, which keeps the groups that she had when it was opened.
in_new_login() { lab run coordinator runuser -u alice -- "$@"; }

# Runs a command for each of some hosts at once, with the host in place of the word HOST.
# Usage: for_each "HOST..." CMD...
for_each() {
  local host process processes=() command=("${@:2}")
  for host in $1; do
    "${command[@]/#HOST/$host}" &
    processes+=($!)
  done
  for process in "${processes[@]}"; do wait "$process"; done
}

on_nodes() { for_each "${nodes[*]}" lab run HOST "$@"; }
on_all_hosts() { for_each "coordinator ${nodes[*]}" lab run HOST "$@"; }

# Usage: install_on "HOST..." PACKAGE...
install_on() {
  lab stock "${@:2}"
  for_each "$1" lab run HOST sh -ec "apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends ${*:2} >/dev/null"
}

wait_until() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "this never came true: $*"
    sleep 0.1
  done
}

# Usage: expect_exit STATUS PATTERN CMD...   The pattern must be in the command's output.
expect_exit() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status =~ ^($1)$ && $output =~ $2 ]] ||
    fail "wanted exit $1 and '$2' from ${*:3}, but got exit $status and: $output"
}

# Usage: expect_json FILE JQ_CONDITION
expect_json() { jq --exit-status "$2" "$1" >/dev/null || fail "not $2: $(<"$1")"; }

# Makes /share/plain, and a key for alice to seal it with.
make_plaintext() {
  head -c "$1" /dev/urandom >"$share/plain"
  as_alice sh -c 'test -e file.key || counterchain keygen -q -o file.key'
  rm -f "$share/sealed"
}

expect_sealed_plaintext() {
  as_alice bash -o pipefail -c 'counterchain decrypt -k file.key /share/sealed | cmp /share/plain -'
}
