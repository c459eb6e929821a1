#!/usr/bin/env bash
# Times whole commands on a 1 GiB file beside their peers, and measures memory.
# Usage: tests/bench/files.sh [speed|cpu|kernels|small|scaling|disk|memory]...
# It needs 5 GiB in TMPFS (default /dev/shm), and for the last two, 21 GiB in DISK (default /var/tmp).
# EARLIER_RELEASE may name the `counterchain` of 79817d4, which is otherwise built from git.
#
# Found on two cores of a Zen 5, besides what docs/performance.md gives:
# - Opening takes 0.93 of the CPU time of 79817d4 (0.643 s), whose `verify` has only 256-bit GHASH.
# - Sealing from a cold disk takes 0.62 of the time of 79817d4 (0.697 s). That gain comes from
#   reading ahead and from the faster cipher together.
# - Of `verify`'s CPU time, 58% is Linux's reading, 23% is GHASH, and about 8% goes on waking the
#   scheduler for each segment.
# - Threads sleep until their turn to write. That saves a sixth of the CPU time, and takes about 4%
#   longer than spinning.
# shellcheck disable=SC2034,SC2317 # take_turns runs the lines that use these.
set -euo pipefail
cd "$(dirname "$0")/../.."
TARGETS=portable scripts/build.sh >&2
portable=$(realpath "${BUILD_DIR:-build}")/portable/counterchain-portable
source tests/bench/earlier/release.sh
source tests/bench/timing.sh
hex=$(od -An -tx1 -N32 /dev/urandom | tr -d ' \n')
head -c 1G /dev/urandom >plain
age-keygen -o age.key 2>/dev/null
recipient=$(age-keygen -y age.key)

seal() { counterchain encrypt -q -k key --threads 2 "$@"; }
into() { "${@:2}" >"$1"; }
# shellcheck disable=SC2002 # The pipes are what is timed.
through_pipes() { cat plain | seal -o - | cat >/dev/null; }

speed() {
  age -r "$recipient" -o plain.age plain
  counterchain encrypt -k key plain -o sealed
  counterchain decrypt -k key sealed | cmp - plain
  take_turns 15 <<'END'
    time_once cp cp plain out
    time_once '-o out' seal plain -o out
    time_once redirected into out seal plain
    time_once age age -r "$recipient" -o out plain
    time_once open counterchain decrypt -q -k key --threads 2 sealed -o out
    time_once 'age -d' age -d -i age.key -o out plain.age
    time_once workers counterchain encrypt -q -k key --local 2 plain -o out
    time_once sharing counterchain encrypt -q -k key --local 2 --shared . plain -o out
    time_once 'openssl enc' openssl enc -aes-256-ctr -K "$hex" -iv "${hex:32}" -in plain -out out
    time_once discarded into /dev/null seal plain
    time_once piped through_pipes
END
  best['--threads 2']=${best['-o out']}
  row 'Sealing, two threads' '-o out' age faster 1.8
  row 'Sealing, two threads' '-o out' cp time 1.1
  row 'Opening, two threads' open 'age -d' faster 2
  row "Sealing, \`> out\`" redirected '-o out' time 1.1
  row "Sealing, \`> /dev/null\`" discarded '-o out' time 0.5
  row 'Sealing from pipe to pipe' piped '-o out' time 1.5
  row "Sealing, \`--local 2 --shared .\`" sharing '--threads 2' time 1.3
  row "Sealing, \`--local 2\`" workers 'openssl enc' time 1.25
  rm -f plain.age sealed out
}

# In microseconds, of that process and of the children that it has waited for.
cpu_of() { awk -v ticks="$(getconf CLK_TCK)" '{ print ($14 + $15 + $16 + $17) * 1e6 / ticks }' OFMT=%.0f "/proc/$1/stat"; }

# Usage: cpu_once NAME PROCESS COMMAND...
cpu_once() {
  rm -f out
  local before
  before=$(cpu_of "$2")
  "${@:3}"
  keep_best "$1" $(($(cpu_of "$2") - before))
}

cpu() (
  local address worker shell=$BASHPID
  : >log
  counterchain-worker --listen 127.0.0.1:0 --insecure --threads 2 --share . 2>log &
  worker=$!
  trap 'kill $worker' EXIT
  until grep -q 'listening on' log; do kill -0 $worker && sleep 0.05; done
  address=$(sed -n 's/.*listening on //p' log)
  take_turns 15 <<'END'
    cpu_once threads "$shell" seal plain -o out
    cpu_once shared $worker counterchain encrypt -q -k key plain -o out --shared . --insecure --workers "$address"
END
  row "CPU time of a worker with two threads, \`--shared\`" shared threads time 1.35
)

# Usage: own_cpu_once NAME COMMAND...
own_cpu_once() {
  local TIMEFORMAT='%3U+%3S' spent
  rm -f out
  spent=$({ time "${@:2}" -q -k key --threads 2 >/dev/null 2>&3; } 3>&2 2>&1)
  keep_best "$1" "$(awk "BEGIN { printf \"%.0f\", 1e6 * ($spent) }")"
}

# Whole commands decide which kernel `auto` takes.
kernels() {
  local kernel others
  find_earlier_release
  others=$(counterchain schemes --json | jq -r '.ciphers[] | select(.name == "aes-256") | .kernels[1:][].name | select(startswith("vaes"))')
  seal plain -o sealed
  take_turns 25 < <(
    cat <<'END'
      own_cpu_once seal_cpu counterchain encrypt plain -o out
      own_cpu_once open_cpu counterchain decrypt sealed -o out
      own_cpu_once verify_cpu counterchain verify sealed
      own_cpu_once "$earlier_commit: seal" "$EARLIER_RELEASE" encrypt plain -o out
      own_cpu_once "$earlier_commit: open" "$EARLIER_RELEASE" decrypt sealed -o out
      own_cpu_once "$earlier_commit: verify" "$EARLIER_RELEASE" verify sealed
END
    for kernel in $others; do
      echo "own_cpu_once '--kernel $kernel' counterchain encrypt plain -o out --kernel $kernel"
    done
  )
  row 'CPU time of sealing' seal_cpu "$earlier_commit: seal" time 0.9
  for kernel in $others; do row 'CPU time of sealing' seal_cpu "--kernel $kernel" time ''; done
  row 'CPU time of opening' open_cpu "$earlier_commit: open" time ''
  row "CPU time of \`verify\`" verify_cpu "$earlier_commit: verify" time 0.8
  rm -f sealed out
}

# So many `dd` share the file out, and each writes a file of its own unless it only reads.
# Usage: in_parallel COUNT (copy|read)
in_parallel() {
  local part each=$(((1024 + $1 - 1) / $1))
  mkdir out
  for ((part = 0; part < $1; ++part)); do
    echo "skip=$((part * each)) of=$([[ $2 == copy ]] && echo "out/$part" || echo /dev/null)"
  done | xargs -P "$1" -L 1 dd if=plain bs=1M count="$each" status=none
}

scaling() {
  local threads most ours=(-q -k key)
  most=$(($(nproc) < 16 ? $(nproc) : 16))
  counterchain archive "${ours[@]}" plain -o archive
  for threads in $(printf '%s\n' 1 2 4 8 "$most" | sort -nu); do
    ((threads <= most)) || continue
    take_turns 7 <<'END'
      time_once "$threads of dd" in_parallel "$threads" copy
      time_once "$threads of dd, reading" in_parallel "$threads" read
      time_once "archive $threads" counterchain archive "${ours[@]}" --threads "$threads" plain -o out
      time_once "extract $threads" counterchain extract "${ours[@]}" --threads "$threads" archive -o out
      time_once "verify $threads" into out counterchain verify "${ours[@]}" --threads "$threads" archive
      time_once "encrypt $threads" counterchain encrypt "${ours[@]}" --threads "$threads" plain -o out
END
    # The target is for 16 cores, where memory sets the pace.
    local target=''
    ((threads < 16)) || target=1.25
    row "\`archive --threads $threads\`" "archive $threads" "$threads of dd" time "$target"
    row "\`extract --threads $threads\`" "extract $threads" "$threads of dd" time "$target"
    row "\`verify --threads $threads\`" "verify $threads" "$threads of dd, reading" time "$target"
    row "\`encrypt --threads $threads\`" "encrypt $threads" "$threads of dd" time ''
  done
  rm -rf archive out
}

small() {
  head -c 1000 plain >small
  for _ in $(seq 200); do
    time_once small counterchain encrypt -q -k key small -o out
    time_once portable "$portable" encrypt -q -k key small -o out
    time_once 'age -r' age -r "$recipient" -o out small
  done
  row 'Sealing 1 kB' small 'age -r' time 3
  row 'Sealing 1 kB, portable build' portable 'age -r' time 1
}

# The files are out of the page cache at its start. It notes how much of `out` is there at its end.
# Usage: cold_once NAME COMMAND...
cold_once() {
  rm -rf out
  sync
  find . -type f -exec dd if={} iflag=nocache count=0 status=none \;
  time_once "$@"
  cached[$1]=$(find out -type f -exec fincore -bno RES {} + | awk '{ all += $1 } END { printf "%.1f", 100 * all / 2^30 }')
}

disk() (
  declare -A cached
  find_earlier_release
  cp key plain "$disk"
  cd "$disk"
  counterchain archive -q -k key plain -o archive
  take_turns 15 <<'END'
    cold_once 'cp && sync' sh -c 'cp plain out && sync out'
    cold_once Sealing seal plain -o out
    cold_once Archiving counterchain archive -q -k key --threads 2 plain -o out
    cold_once Extracting counterchain extract -q -k key --threads 2 archive -o out
    cold_once "$earlier_commit" "$EARLIER_RELEASE" encrypt -q -k key --threads 2 plain -o out
END
  row 'Sealing from a cold disk' Sealing "$earlier_commit" time ''
  for job in Sealing Archiving Extracting; do
    row "$job from a cold disk; ${cached[$job]}% of the output stays cached (target < 10)" $job 'cp && sync' time 0.95
  done
  rm -r key plain archive out
)

measured() {
  command time -f %M -o "$work/$1.peak" counterchain "${@:2}" -q --threads 2
}

memory() {
  printf '| Size | Seal | Open | Seal, pipes | Open, pipes | Raw encrypt | Raw decrypt |\n|---|--:|--:|--:|--:|--:|--:|\n'
  for gibibytes in 1 10; do
    truncate -s "${gibibytes}G" "$disk/plain"
    measured 1 encrypt -k key "$disk/plain" -o "$disk/sealed"
    measured 2 decrypt -k key "$disk/sealed" -o "$disk/out"
    cmp "$disk/plain" "$disk/out"
    rm "$disk/sealed" "$disk/out"
    head -c "${gibibytes}G" /dev/zero | measured 3 encrypt -k key | measured 4 decrypt -k key | cmp - "$disk/plain"
    measured 5 encrypt --raw --key-hex "$hex" "$disk/plain" -o "$disk/raw"
    measured 6 decrypt --raw --key-hex "$hex" "$disk/raw" -o "$disk/out"
    cmp "$disk/plain" "$disk/out"
    rm "$disk/raw" "$disk/out"
    awk -v size="$gibibytes" 'BEGIN { printf "| %d GiB |", size } { printf " %.1f |", $1 / 1024 } END { print "" }' ./?.peak
  done
}

(($#)) || set -- speed cpu kernels small scaling disk memory
[[ $1 == memory ]] || heading
for part in "$@"; do
  [[ $part != memory ]] || echo
  "$part"
done
