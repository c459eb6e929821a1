# shellcheck shell=bash disable=SC2154 # cluster.sh sets the variables.
# Whole commands that seal files and archives on the lab's workers.
# The files of `archive` are pieces of a tar of /usr.

# The scalar kernel seals a segment at a time, and so keeps the CPU the limit.
triple_des=(--cipher 3des --mode cbc --kernel scalar --allow-weak)
mebibyte=1048576

# Usage: raise MEBIBYTES LAB_FLAG...   Starts the workers, and makes a file for them to seal.
raise() {
  lab down
  lab up --bare "${@:2}"
  lab serve "$bin" --share "$share"
  size=$(($1 * mebibyte))
  head -c "$size" /dev/urandom >"$share/plain"
  "$bin/counterchain" keygen -q -o "$state/file.key"
}

# Prints the seconds that sealing took, and leaves its peak memory in KiB in the file `memory`.
# Usage: seal CLUSTER_FILE [FLAG...]
seal() {
  local seconds
  rm -f "$share/sealed"
  lab run coordinator time --format '%e %M' --output "$state/time" \
    "$bin/counterchain" encrypt -q -k "$state/file.key" "$share/plain" -o "$share/sealed" \
    --cluster "$1" --node-key "$state/coordinator.key" "${@:2}"
  "$bin/counterchain" decrypt -q -k "$state/file.key" "$share/sealed" | cmp "$share/plain" - >&2
  read -r seconds memory <"$state/time"
  echo "$memory" >"$state/memory"
  echo "$seconds"
}

# Prints the MB/s that iperf3 delivers from the coordinator to node1.
iperf() {
  lab run node1 iperf3 --server --one-off --daemon
  await_listener node1 5201
  lab run coordinator iperf3 --client node1 --time 3 --json |
    jq '.end.sum_received.bits_per_second / 8e6'
}

bench_link() {
  local round seconds=1e9 line=0 rate
  install_packages iperf3
  raise 512
  for ((round = 0; round < rounds; ++round)); do
    rate=$(iperf)
    line=$(calculate %.1f "($rate > $line ? $rate : $line)")
    rate=$(seal "$state/cluster")
    seconds=$(least "$seconds" "$rate")
  done
  rate=$(calculate %.1f "$size / 1e6 / $seconds")
  row "Streaming 512 MiB with CURVE to 8 workers over 1 Gbit" \
    "$rate MB/s each way, $(calculate %.0f "100 * $rate / $line")% of iperf3's $line MB/s one way" \
    "≥ 85%" "$rate >= 0.85 * $line"
}

bench_scaling() {
  local round one=1e9 eight=1e9 seconds
  raise 128 --cpu 0.2
  head -n 1 "$state/cluster" >"$state/one"
  for ((round = 0; round < rounds; ++round)); do
    seconds=$(seal "$state/one" "${triple_des[@]}")
    one=$(least "$one" "$seconds")
    seconds=$(seal "$state/cluster" "${triple_des[@]}")
    eight=$(least "$eight" "$seconds")
  done
  row "8 hosts against 1, each 0.2 core, 128 MiB of \`3des\` in \`cbc\`" \
    "$(calculate '%.2f× (%.2f s against %.2f s)' "$one / $eight, $eight, $one")" \
    "≥ 6.8×" "$one / $eight >= 6.8"
}

bench_shared() {
  local before crossed
  raise 512
  before=$(lab traffic coordinator)
  seal "$state/cluster" --shared "$share" >/dev/null
  crossed=$(($(lab traffic coordinator) - before))
  row "Traffic on the coordinator's link with \`--shared\`, 512 MiB" \
    "$(calculate '%.3f%% of the file (%.0f kB)' "100 * $crossed / $size, $crossed / 1000")" \
    "< 1%" "$crossed < 0.01 * $size"
}

# Prints the seconds that it took. Usage: archive CLUSTER_FILE
archive() {
  rm -rf "$share/archive"
  # A virtual machine gives freed memory back to its host, and then pays more to fill it. Without
  # this pause, only the longer run would.
  sleep 15
  lab run coordinator time --format %e --output "$state/time" \
    "$bin/counterchain" archive -q -k "$state/file.key" "$share/tree" -o "$share/archive" \
    --cluster "$1" --node-key "$state/coordinator.key" --shared "$share"
  "$bin/counterchain" verify -q -k "$state/file.key" "$share/archive"
  cat "$state/time"
}

bench_archive() {
  local round one=1e9 eight=1e9 seconds before crossed stored
  raise 512 --cpu 0.1
  rm "$share/plain"
  mkdir "$share/tree"
  head -c "$size" < <(tar -c --sort=name -C / usr 2>/dev/null) | split --bytes 2M - "$share/tree/"
  head -n 1 "$state/cluster" >"$state/one"
  for ((round = 0; round < rounds; ++round)); do
    seconds=$(archive "$state/one")
    one=$(least "$one" "$seconds")
    before=$(lab traffic coordinator)
    seconds=$(archive "$state/cluster")
    crossed=$(($(lab traffic coordinator) - before))
    eight=$(least "$eight" "$seconds")
  done
  stored=$(calculate %.0f "100 * $(du -sb "$share/archive" | cut -f1) / $size")
  row "Archiving 256 files of 2 MiB to $stored% with \`--shared\`: 8 hosts against 1, each 0.1 core" \
    "$(calculate '%.2f× (%.2f s against %.2f s)' "$one / $eight, $eight, $one")" \
    "≥ 7×" "$one / $eight >= 7"
  row "Traffic on the coordinator's link meanwhile" \
    "$(calculate '%.3f%% of the files (%.0f kB)' "100 * $crossed / $size, $crossed / 1000")" \
    "< 1%" "$crossed < 0.01 * $size"
}

bench_slow_node() {
  local round even=1e9 uneven=1e9 seconds
  raise 128 --cpu 0.2
  for ((round = 0; round < rounds; ++round)); do
    seconds=$(seal "$state/cluster" "${triple_des[@]}")
    even=$(least "$even" "$seconds")
    lab cpu node1 0.02
    seconds=$(seal "$state/cluster" "${triple_des[@]}")
    uneven=$(least "$uneven" "$seconds")
    lab cpu node1 0.2
    # The slow node may still hold tasks that others have finished.
    lab serve "$bin"
  done
  row "1 of 8 hosts at 0.02 core instead of 0.2, 128 MiB of \`3des\` in \`cbc\`" \
    "$(calculate '%.2f× as long (%.2f s against %.2f s)' "$uneven / $even, $uneven, $even")" \
    "≤ 1.25×" "$uneven / $even <= 1.25"
}

bench_many_workers() {
  local memory used
  raise 1024 --nodes 64
  seal "$state/cluster" --stats "$state/stats.json" >/dev/null
  memory=$(($(<"$state/memory") / 1024))
  used=$(jq '[.workers[] | select(.tasks > 0)] | length' "$state/stats.json")
  row "The coordinator's peak resident memory, streaming 1 GiB to 64 workers" \
    "$memory MiB, with $used workers used" "< 512 MiB" "$memory < 512 && $used == 64"
}
