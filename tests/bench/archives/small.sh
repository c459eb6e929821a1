# shellcheck shell=bash disable=SC2154 # archives.sh sets the variables.
# The three jobs on many small files, on tmpfs and on a disk, against an earlier release.
# The settings are the defaults, and the caches are warm. On two cores of an Ice Lake Xeon, with
# 8736ff8 as EARLIER_RELEASE, our times over its times were (best of 5, or of 15 for the update):
#          archive  update  extract
#   tmpfs     1.03    0.75     0.62
#   ext4      1.00    0.97     0.75
# One program against itself gives 0.97 to 1.07.

small_files=${FILES:-20000}
declare -A peak_kibibytes

# Usage: time_small NAME COMMAND...
time_small() {
  sync -f .
  time_once "$1" command time -f %M -o usage "${@:2}" -q -k "$work/key"
  ((${peak_kibibytes[$1]:-0} > $(<usage))) || peak_kibibytes[$1]=$(<usage)
}

# Usage: small_jobs NAME PROGRAM
small_jobs() {
  rm -rf archive out
  time_small "$1: archive" "$2" archive tree -o archive
  for _ in 1 2 3; do time_small "$1: update" "$2" archive tree -o archive --update; done
  time_small "$1: extract" "$2" extract archive -o out
}

prepare_small() {
  find_earlier_release
  generate make_tree tree "$small_files" 4096
  mkdir "$disk/small"
  cp -a tree "$disk/small"
}

bench_small() {
  local folder job memory=''
  await_rest tree "$disk/small"
  heading
  for folder in "$PWD" "$disk/small"; do
    cd "$folder" || exit
    take_turns 5 <<'END'
small_jobs ours counterchain; require_same tree out
small_jobs earlier "$EARLIER_RELEASE"
END
    job_rows "$(with_commas "$small_files") small files on $(findmnt -nfo FSTYPE -T .)" ours earlier time 1
    for job in archive update extract; do unset "best[ours: $job]" "best[earlier: $job]"; done
  done
  for job in archive update extract; do
    memory+=", $job $((${peak_kibibytes[ours: $job]} / 1024)) against $((${peak_kibibytes[earlier: $job]} / 1024))"
  done
  printf '\nPeak MiB: %s.\n' "${memory#, }"
}
