#!/usr/bin/env bash
# Times whole commands on a 1 GiB file beside cp, age and openssl, then measures peak memory.
# Usage: tests/bench/files.sh [speed|memory]
# It needs 5 GiB in TMPFS (default /dev/shm), and for memory, 21 GiB in DISK (default /var/tmp).
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/bench/timing.sh
hex=$(od -An -tx1 -N32 /dev/urandom | tr -d ' \n')

speed() {
  head -c 1G /dev/urandom >plain
  age-keygen -o age.key 2>/dev/null
  local recipient
  recipient=$(age-keygen -y age.key)
  age -r "$recipient" -o plain.age plain
  counterchain encrypt -k key plain -o sealed
  counterchain decrypt -k key sealed | cmp - plain
  for _ in $(seq "${ROUNDS:-7}"); do
    time_once cp cp plain out
    time_once seal counterchain encrypt -q -k key --threads 2 plain -o out
    time_once age age -r "$recipient" -o out plain
    time_once open counterchain decrypt -q -k key --threads 2 sealed -o out
    time_once 'age -d' age -d -i age.key -o out plain.age
    time_once workers counterchain encrypt -q -k key --local 2 plain -o out
    time_once 'openssl enc' openssl enc -aes-256-ctr -K "$hex" -iv "${hex:32}" -in plain -out out
  done
  head -c 1000 plain >small
  for _ in $(seq 200); do
    time_once small counterchain encrypt -q -k key small -o out
    time_once 'age -r' age -r "$recipient" -o out small
  done
  heading
  row 'Sealing, two threads' seal age faster 1.8
  row 'Sealing, two threads' seal cp time 1.1
  row 'Opening, two threads' open 'age -d' faster 2
  row "Sealing, \`--local 2\`" workers 'openssl enc' time 1.25
  row 'Sealing 1 kB' small 'age -r' time 3
  rm plain plain.age sealed out
}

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

[[ ${1:-} == memory ]] || speed
[[ -n ${1:-} ]] || echo
[[ ${1:-} == speed ]] || memory
