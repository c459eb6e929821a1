# shellcheck shell=bash disable=SC2154 # cluster.sh sets the variables.
# Times raw messages on the lab's workers, and compares those times with a baseline's.

host_counts=(1 2 4 8)

# Starts workers without keys, and forgets all times. Usage: raise_insecure LAB_FLAG...
raise_insecure() {
  lab down
  lab up --bare "$@"
  lab serve "$bin" --insecure
}

# A slow link leaves the CPU idle, so its times vary little, and its rounds are long.
# Usage: rounds_at LINK
rounds_at() { if [[ $1 == 100mbit ]]; then echo "${ROUNDS:-1}"; else echo "$rounds"; fi; }

sweep() { sweep_undisturbed "$state" "$bin/counterchain" sweep -q "$@"; }

# Prints the least median of the sweeps. Usage: our_best CIPHER MODE BYTES NODES
our_best() {
  jq -se --arg wanted "$*" '[.[].results[] | select("\(.cipher) \(.mode) \(.bytes) \(.nodes)" == $wanted) |
    .wall_seconds.median] | min' "$state"/sweep*/results.json
}

# A baseline adds lines of "NAME SECONDS" to the file `baselines`. Usage: baseline_best NAME
baseline_best() {
  jq -Rne --arg name "$1 " '[inputs | select(startswith($name)) | ltrimstr($name) | tonumber] | min' \
    "$state/baselines"
}

# Usage: baseline_row WHAT OUR_SECONDS THEIR_SECONDS   Each is a list, with a time for each host count.
baseline_row() {
  local ours theirs index ratio measured='' worst=0
  read -ra ours <<<"$2"
  read -ra theirs <<<"$3"
  for index in "${!host_counts[@]}"; do
    ratio=$(calculate %f "${ours[index]} / ${theirs[index]}")
    worst=$(calculate %f "($ratio > $worst ? $ratio : $worst)")
    measured+=${measured:+; }$(calculate "%.2f× on ${host_counts[index]} (%.1f ms against %.1f)" \
      "$ratio, 1000 * ${ours[index]}, 1000 * ${theirs[index]}")
  done
  row "$1" "$measured" "≤ 1.05×" "$worst <= 1.05"
}
