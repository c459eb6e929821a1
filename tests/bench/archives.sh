#!/usr/bin/env bash
# Times archives beside rclone crypt, restic, tar with age, cp and find.
# Usage: tests/bench/archives.sh [mixed|huge|million]...
# It needs 9 GiB in TMPFS (default /dev/shm). Name a folder on a disk there to time that instead.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
install_packages age python3 rclone restic rsync time
make_tree=$PWD/tests/bench/make_tree.py
source tests/bench/timing.sh

export RESTIC_PASSWORD=benchmark RCLONE_CONFIG=/dev/null
ours() { counterchain "$@" -q -k key --threads 2; }
tar_age() { tar -c tree | age -r "$recipient" -o out; }
find_stamps() { find tree -printf '%s %T@\n' >/dev/null; }
# Ours syncs what it writes, so the peers must too.
synced() {
  "$@"
  sync -f .
}

mixed() {
  python3 "$make_tree" tree 20000 8192
  age-keygen -o age.key 2>/dev/null
  recipient=$(age-keygen -y age.key)
  RCLONE_CRYPT_PASSWORD=$(rclone obscure benchmark)
  export RCLONE_CRYPT_PASSWORD
  local restic=(restic --quiet --no-cache --compression off --repo)
  "${restic[@]}" blank init >/dev/null
  for _ in $(seq "${ROUNDS:-5}"); do
    rm -rf archive crypt repository
    cp -a blank repository
    time_once archive ours archive tree -o archive
    time_once 'rclone copy' synced rclone copy tree :crypt,remote=crypt:
    time_once 'restic backup' synced "${restic[@]}" repository backup tree
    time_once 'tar \| age' synced tar_age
    time_once 'rclone copy back' synced rclone copy :crypt,remote=crypt: out
    time_once 'restic restore' synced "${restic[@]}" repository restore latest --target out >/dev/null
    time_once extract ours extract archive -o out
    [[ -z $(rsync -anciHAX tree/ out/) ]]
    time_once update ours archive tree -o archive --update
    time_once find find_stamps
  done
  local title
  title="20,000 files, $(du -sm --apparent-size tree | cut -f1) MiB"
  row "Archiving $title" archive 'rclone copy' faster 2
  row "Archiving $title" archive 'restic backup' faster 2
  row "Archiving $title" archive 'tar \| age' time 1
  row 'Extracting them' extract 'rclone copy back' faster 2
  row 'Extracting them' extract 'restic restore' faster 2
  row 'Updating them, with nothing changed' update find time 2
  rm -rf tree archive crypt repository blank out
}

huge() {
  head -c 4G /dev/urandom >plain
  for _ in $(seq "${ROUNDS:-5}"); do
    time_once encrypt ours encrypt plain -o out
    time_once cp synced cp plain out
    time_once huge ours archive plain -o out
  done
  ours verify out
  row 'Archiving one file of 4 GiB' huge encrypt faster 1.2
  row 'Archiving one file of 4 GiB' huge cp faster 1
  rm -rf plain out
}

peak() { command time -f %M -a -o peaks counterchain "$@" -q -k key --threads 2; }

million() {
  python3 "$make_tree" few 100000 100
  python3 "$make_tree" many 1000000 100
  for _ in 1 2 3; do
    time_once '100,000 files' peak archive few -o out
    time_once million peak archive many -o out
  done
  peak archive many -o out --update
  find many -type f -exec touch {} +
  peak archive many -o out --update
  peak verify out
  rm -r few many
  peak extract out -o many
  row 'Archiving a million small files' million '100,000 files' time 12
  tail -n 5 peaks | awk '{ mebibytes[NR] = $1 / 1024 } END {
    printf "\nPeak memory with a million files, in MiB (target: under 512): %.0f to archive, %.0f to update none,\n", mebibytes[1], mebibytes[2]
    printf "%.0f to update all, %.0f to verify and %.0f to extract.\n", mebibytes[3], mebibytes[4], mebibytes[5]
  }'
}

benchmarks=("$@")
((${#benchmarks[@]})) || benchmarks=(mixed huge million)
heading
for benchmark in "${benchmarks[@]}"; do "$benchmark"; done
