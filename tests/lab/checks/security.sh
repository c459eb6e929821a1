# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.

# On a busy machine, the journal lags behind the worker.
worker_has_logged() { lab run "$1" journalctl --unit counterchain-worker | grep "$2"; }

check_job_log() {
  make_plaintext 16M
  as_alice counterchain encrypt -k file.key /share/plain -o /share/sealed "${cluster[@]}" --shared /share
  wait_until worker_has_logged node1 'job of alice on coordinator .* at 10.77.0.254: .* shared files: plain'
}

check_unlisted_key() {
  local before
  make_plaintext 8M
  as_alice counterchain keygen -q --node -o unlisted.key
  before=$(lab traffic node1)
  expect_exit 4 "node1:7700, .*node8:7700: it refuses this coordinator's key" as_alice \
    counterchain encrypt -k file.key /share/plain -o /share/sealed "${cluster[@]}" \
    --node-key unlisted.key
  (($(lab traffic node1) - before < 100000)) || fail "data went to a worker that refused the key"
  expect_exit 4 'it wants keys' as_alice \
    counterchain encrypt -k file.key /share/plain -o /share/sealed --workers 'node[1-8]' --insecure
  [[ ! -e $share/sealed ]]
  wait_until worker_has_logged node1 "refused .*$(as_alice cat unlisted.key.pub)"
  as_alice rm unlisted.key unlisted.key.pub
}

# Printable, so that grep can look for it.
captured_key='thirty-two bytes of a secret key'
captured_text='the plaintext that nobody may see'

capture_is_whole() { (($(stat --format %s "$state/capture") > 4 * $(stat --format %s "$share/text"))); }

# Records the coordinator's port on the switch during a raw job and a sealed one.
# Usage: capture PLACEMENT_FLAG...
capture() {
  local recorder hex
  hex=$(printf %s "$captured_key" | od -An -vtx1 | tr -d ' \n')
  : >"$state/tcpdump.log"
  tests/lab/lab.sh run switch tcpdump -i coordinator -Z root -B 65536 -U -w "$state/capture" \
    tcp portrange 7700-7701 2>"$state/tcpdump.log" &
  recorder=$!
  wait_until grep -q 'listening on' "$state/tcpdump.log"
  as_alice counterchain encrypt --raw --processes 8 --key-hex "$hex" /share/text -o /dev/null "$@"
  as_alice counterchain encrypt -k file.key /share/text -o /dev/null "$@"
  wait_until capture_is_whole
  kill "$recorder"
  wait "$recorder"
  grep '^0 packets dropped by kernel' "$state/tcpdump.log"
}

check_capture() {
  make_plaintext 1k
  head -c 2M < <(yes "$captured_text") >"$share/text"
  capture "${cluster[@]}"
  expect_exit 1 '^0$' grep -acF -e "$captured_text" -e "$captured_key" "$state/capture"

  # The control: without keys, the same search finds both.
  lab run node1 systemd-run --unit insecure --service-type notify \
    counterchain-worker --listen node1:7701 --insecure
  capture --workers node1:7701 --insecure
  lab run node1 systemctl stop insecure
  grep -acF "$captured_text" "$state/capture"
  grep -acF "$captured_key" "$state/capture"
}
