# shellcheck shell=bash
# What the archive's tests call. It works on the archive `box`, and reads it as docs/format.md says.

keys=(-k key)

# Usage: dated TIME COMMAND
dated() { ODD_TIME=$(date -d "$1" +%s) on '' "${@:2}"; }
# Runs a command in an hour's time, when no file has changed lately.
later() { ODD_TIME=$((EPOCHSECONDS + 3600)) on '' "$@"; }

# Of the snapshots, oldest first.
ids() { find box/snapshots -name '[0-9a-f]*' -printf '%.16f\n' | sort -k1.9 | uniq; }
latest() { ids | tail -n 1; }

# Usage: run_key RUN FIELD, where the snapshot key is field 3 and the pack key is field 4.
run_key() {
  local file
  for file in box/keys/{"$1",*.all}; do
    [[ ! -e $file ]] || counterchain decrypt -q "${keys[@]}" "$file"
  done | awk -v run="$1" -v field="$2" '$2 "" == run && !seen++ { print $field }'
}

index_of() { counterchain decrypt -qk <(run_key "$1" 3) "box/snapshots/$1" | zstd -dc; }

# Replaces a snapshot with the text on stdin, as one who has the keys could.
seal_index() {
  zstd -c | counterchain encrypt -qk <(run_key "$1" 3) | tee "box/snapshots/$1" >"box/snapshots/$1.copy"
}

# The pack that holds the start of that file in the latest snapshot.
pack_of() {
  index_of "$(latest)" | awk -v path="$1" '
    $1 == "pack" { name[packs++] = $2 }
    found { printf "box/packs/%s", name[$4]; found = 0 }
    $1 == "file" && $2 == path { found = 1 }'
}

# Names what is in the archive and is no part of one, and each file that lacks its twin.
strays() {
  local path
  for path in box/{,*/}{,.[!.]}*; do
    if [[ $path =~ ^box/(keys|snapshots)/[0-9a-f]{16}(\.all)?(\.copy)?$ ]]; then
      [[ -e ${path%.copy} && -e ${path%.copy}.copy ]] || echo "$path"
    elif [[ -e $path && ! $path =~ ^box/(journal|keys|packs|snapshots|packs/[0-9a-f]{24,32})$ ]]; then
      echo "$path"
    fi
  done
}

# Names the packs that no snapshot has.
spare_packs() {
  local id
  for id in $(ids); do index_of "$id"; done | awk '$1 == "pack" { print $2 }' | sort -u |
    comm -13 - <(find box/packs -type f -printf '%f\n' | sort)
}

# A tree's names, content, links and metadata, as one stream.
flat() {
  tar -C "$1" -c --sort=name --numeric-owner --xattrs --format=posix \
    --pax-option='exthdr.name=x,exthdr.mtime=0,delete=atime,delete=ctime' .
}

# Usage: remember [TREE]. Notes what the latest snapshot must restore from now on.
remember() {
  mkdir -p was
  flat "${1:-tree}" >"was/$(latest)"
}

# Compares each snapshot with what was noted, and a new one with `tree`. Prints their IDs.
restore_all() {
  local all id
  all=$(counterchain snapshots "${keys[@]}" box)
  [[ -e was ]] || mkdir was
  rm -rf out-*
  while read -r id _; do
    [[ -e was/$id ]] || flat tree >"was/$id"
    counterchain extract -q "${keys[@]}" box -o "out-$id" --snapshot "$id"
    if ! flat "out-$id" | cmp - "was/$id" >&2; then
      tar -C "out-$id" -df "was/$id" >&2
      return 1
    fi
    echo "$id"
  done <<<"$all"
}

# Usage: learn KEY ARCHIVE. Keeps every run's key that KEY opens there, as a reader could.
learn() {
  local file secret
  mkdir -p learnt
  for file in "$2"/keys/*; do
    for secret in $(counterchain decrypt -qk "$1" "$file" 2>/dev/null | grep -o 'counterchain-secret-\w*'); do
      (umask 77 && echo "$secret" >"learnt/$secret")
    done
  done
}

# The words that start with "secret-" in all packs that the keys in `learnt` open.
secrets_in_packs() {
  local file flags=()
  for file in learnt/*; do flags+=(-k "$file"); done
  for file in box/packs/*; do
    counterchain decrypt -q "${flags[@]}" "$file" 2>/dev/null || true
  done | { grep -ao 'secret-[a-z]*' || true; } | sort -u | xargs
}
