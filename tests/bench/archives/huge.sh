# shellcheck shell=bash disable=SC2154 # archives.sh sets the variables.
# One file that cannot be compressed.

prepare_huge() { find_earlier_release; }

bench_huge() {
  head -c 4G /dev/urandom >plain
  take_turns 5 <<'END'
time_once huge ours archive plain -o out; ours verify out
time_once "$earlier_commit" "$EARLIER_RELEASE" archive plain -o out -q -k "$work/key" --threads 2
time_once encrypt ours encrypt plain -o out
time_once cp synced cp plain out
END
  local title='Archiving 4 GiB of random bytes'
  heading
  row "$title" huge "$earlier_commit" time 1.15
  row "$title" huge encrypt faster 1.2
  row "$title" huge cp faster 1
}
