# shellcheck shell=bash disable=SC2154 # archives.sh sets the variables.
# What 1,000 snapshots cost an update and a restore, against 10.

# Each number is another file, so that the newest snapshot needs a pack of every run.
# Usage: file_number NUMBER
file_number() { echo "project-0/folder-$(($1 / 100))/document-$1.dat"; }

# Usage: add_snapshot COUNT NUMBER
add_snapshot() {
  echo "change $2" >>"tree-$1/$(file_number "$2")"
  ours archive "tree-$1" -o "key-$1" --update --delete
}

prepare_history() {
  local count number
  for count in 10 1000; do
    generate make_tree "tree-$count" 2000 1000
    for ((number = 1; number < count; ++number)); do add_snapshot "$count" "$number"; done
  done
}

# Usage: time_history (key|passphrase) COUNT
time_history() {
  local archive=$1-$2 member flags=(-k "$work/key")
  [[ $1 == key ]] || flags=(--passphrase-file passphrase)
  flags+=(-q --threads 2)
  member=$(file_number 5)
  time_once "extract $archive" counterchain extract "$archive" "$member" -o out "${flags[@]}"
  cmp "tree-$2/$member" "out/$member"
  cp -al "$archive" copy
  time_once "update $archive" counterchain archive "tree-$2" -o copy --update --delete "${flags[@]}"
  rm -r copy
}

bench_history() {
  local count kind
  (umask 077 && echo 'a passphrase for the benchmark' >passphrase)
  await_rest tree-10 tree-1000
  for count in 10 1000; do
    add_snapshot "$count" "$count"
    # This saves a run of Argon2 for each snapshot.
    cp -a "key-$count" "passphrase-$count"
    ours rekey "passphrase-$count" --new-passphrase-file passphrase >/dev/null
    echo 'the timed change' >>"tree-$count/$(file_number 0)"
  done
  take_turns 25 < <(printf 'time_history key %s\n' 10 1000)
  take_turns 5 < <(printf 'time_history passphrase %s\n' 10 1000)
  heading
  for kind in key passphrase; do
    row "Updating, with 1,000 snapshots and a $kind" "update $kind-1000" "update $kind-10" time 1.5
    row "Extracting one file of them" "extract $kind-1000" "extract $kind-10" time 1.5
  done
}
