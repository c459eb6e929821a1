# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# The testbed raises a lab of its own.

# Prints the processes that carry the mark, which the testbed's all inherit.
marked_processes() { grep -lsz "^TESTBED_MARK=$LAB\$" /proc/[0-9]*/environ || true; }
testbed_is_gone() { [[ -z $(marked_processes) ]]; }

check_testbed() {
  local results before signal job status
  results=$(mktemp -d)
  # shellcheck disable=SC2064 # The variable is gone by then.
  trap "rm -rf '$results'" EXIT
  before=$(ip netns list)
  expect_exit 0 "CC +paper +55.4 +69.5 +87.*paper's hardware \(emulated\).*today's hardware \(measured\)" \
    env TESTBED_MARK="$LAB" scripts/testbed.sh "$results" --repeat 1
  grep -qx '8,8,scalar,cluster,tcp,true' <(cut -d, -f7-11,30 "$results/results.csv")
  expect_exit 2 'already holds results' env TESTBED_MARK="$LAB" scripts/testbed.sh "$results"
  expect_exit 3 'Read-only' scripts/testbed.sh /run/counterchain-results
  testbed_is_gone

  for signal in INT TERM KILL; do
    rm -r "$results"
    env --default-signal=INT TESTBED_MARK="$LAB" scripts/testbed.sh "$results" &
    job=$!
    wait_until test -s "$results/results.csv"
    kill -s $signal $job
    status=0
    wait $job || status=$?
    [[ $(kill -l "$status") == "$signal" ]] || fail "the testbed gave $status after SIG$signal"
    wait_until testbed_is_gone
  done
  [[ $(ip netns list) == "$before" ]]
}
