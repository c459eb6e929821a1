# shellcheck shell=bash disable=SC2154 # cluster.sh sets the variables.
# Raw messages against the time that they need to cross the link once.

# Usage: limit_row WHAT LINK BYTES SECONDS TARGET
limit_row() {
  local -A bits=([100mbit]=1e8 [1gbit]=1e9)
  local ratio
  # The shaper counts 1514 bytes for each 1448 of data.
  ratio=$(calculate %f "$4 / ($3 * 1514 / 1448 * 8 / ${bits[$2]})")
  row "$1 at $2" "$(calculate "%.2f× the link's limit (%.1f ms)" "$ratio, 1000 * $4")" \
    "≤ $5×" "$ratio <= $5"
}

# Usage: sweep_raw LINK MODES HOST_COUNT...
sweep_raw() {
  local round bytes nodes
  raise_insecure --link "$1"
  for ((round = 0; round < rounds; ++round)); do
    for bytes in 1MB 8MB; do
      for nodes in "${@:3}"; do sweep --mode "$2" --sizes $bytes --nodes "$nodes"; done
    done
  done
}

bench_raw_messages() {
  local -A short_target=([100mbit]=1.15 [1gbit]=1.3)
  local link mode bytes nodes seconds target fastest worst=0
  for link in 100mbit 1gbit; do
    sweep_raw $link cc,ctr "${host_counts[@]}"
    for mode in cc ctr; do
      for bytes in 1000000 8000000; do
        fastest=1e9
        for nodes in "${host_counts[@]}"; do
          seconds=$(our_best aes-256 $mode $bytes "$nodes")
          worst=$(calculate %f "($seconds / $fastest > $worst ? $seconds / $fastest : $worst)")
          fastest=$(least "$fastest" "$seconds")
        done
        target=$(calculate %s "($bytes == 1e6 ? ${short_target[$link]} : 1.12)")
        limit_row "Raw \`$mode\`, $((bytes / 1000000)) MB of AES on $nodes hosts" $link $bytes \
          "$seconds" "$target"
      done
    done
  done
  row "Those messages on 2, 4 or 8 hosts, against the fastest on fewer" \
    "$(calculate '%.2f× as long, at worst' "$worst")" "≤ 1.1×" "$worst <= 1.1"
}

bench_chains() {
  local -A targets=([100mbit]=1.15 [1gbit]=1.3)
  local link mode bytes seconds
  for link in 100mbit 1gbit; do
    rounds=$(rounds_at $link) sweep_raw $link cbc,cfb,ofb,ccm 1
    for mode in cbc cfb ofb ccm; do
      for bytes in 1000000 8000000; do
        seconds=$(our_best aes-256 $mode $bytes 1)
        limit_row "Raw \`$mode\`, $((bytes / 1000000)) MB of AES on one host" $link $bytes \
          "$seconds" "${targets[$link]}"
      done
    done
  done
}
