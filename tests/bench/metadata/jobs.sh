# shellcheck shell=bash disable=SC2154 # metadata.sh and guest.sh set the variables.
# Each contender's three jobs. The folder $stored is mounted as $share for `timed NAME COMMAND...`,
# which starts with cold caches. Trees lie in it, and all that is written goes to its `run`.

start_afresh() {
  rm -rf "$stored/run"
  mkdir "$stored/run"
}

# Usage: our_jobs NAME TREE PROGRAM [FLAG...]
our_jobs() {
  local flags=(-q -k "$work/key" "${@:4}") archive=$share/run/archive
  start_afresh
  await_rest "$stored/$2"
  timed "$1: archive" "$3" archive "$share/$2" -o "$archive" "${flags[@]}"
  timed "$1: update" "$3" archive "$share/$2" -o "$archive" --update "${flags[@]}"
  timed "$1: extract" "$3" extract "$archive" -o "$share/run/restored" "${flags[@]}"
  require_same "$stored/$2" "$stored/run/restored"
}

# They are dealt the folders that hold files, or the files if there is no such folder.
# Usage: plain_jobs TREE
plain_jobs() {
  local tree=$stored/$1 parts=$work/parts names
  start_afresh
  rm -rf "$parts"
  mkdir "$parts" "$stored"/run/{tars,copy}
  names=$(find "$tree" -mindepth 2 -maxdepth 2 -printf '%P\n' | sort -V)
  split --number r/16 --elide-empty-files - "$parts/" <<<"${names:-$(ls "$tree")}"
  # The copies would race to make these.
  find "$tree" -mindepth 1 -maxdepth 1 -type d -printf "$stored/run/copy/%P\n" | xargs -r mkdir
  timed '16 × tar' "$sixteen" tar "$parts" "$share/$1" "$share/run/tars"
  timed '16 × du' "$sixteen" du "$parts" "$share/$1"
  # From the fast side, since a restore does not look at its source's files either.
  timed '16 × cp' "$sixteen" cp "$parts" "$tree" "$share/run/copy"
  diff -r "$tree" "$stored/run/copy"
}

# Usage: restic_jobs TREE
restic_jobs() {
  local restic=(restic --quiet --repo "$share/run/restic" --cache-dir "$work/restic-cache"
    --option local.connections=64)
  # It is slower with --no-scan, since its scan fills the caches ahead of it.
  local backup=(backup --read-concurrency 64 "$share/$1")
  start_afresh
  rm -rf "$work/restic-cache"
  restic --quiet --repo "$stored/run/restic" --no-cache init >/dev/null
  timed 'restic: archive' "${restic[@]}" "${backup[@]}"
  timed 'restic: update' "${restic[@]}" "${backup[@]}"
  timed 'restic: extract' "${restic[@]}" restore "latest:$share/$1" --target "$share/run/restored" >/dev/null
  diff -r "$stored/$1" "$stored/run/restored"
}

# Usage: plain_rows WHAT [TARGET]
plain_rows() {
  row "Archiving $1" 'ours: archive' '16 × tar' time "${2:-}"
  row 'Updating them, with nothing changed' 'ours: update' '16 × du' time "${2:-}"
  row 'Extracting them' 'ours: extract' '16 × cp' time "${2:-}"
}
