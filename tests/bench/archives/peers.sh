# shellcheck shell=bash disable=SC2154 # archives.sh sets the variables.
# Finds the programs that archives are measured against.

export GOMAXPROCS=2 RESTIC_PASSWORD=benchmark RCLONE_CONFIG=/dev/null
earlier_commit=79817d4
least_restic=0.18

# Ours syncs what it writes, so the peers must too.
synced() {
  "$@"
  sync -f .
}

has_current_restic() {
  local version
  version=$(restic version 2>/dev/null | cut -d ' ' -f 2) &&
    printf '%s\n' "$least_restic" "$version" | sort --check=quiet --version-sort
}

find_restic() {
  has_current_restic || PATH=$peers/restic/bin:$PATH
  has_current_restic ||
    micromamba create -q -y -p "$peers/restic" -c conda-forge "restic>=$least_restic" >&2 ||
    fail "micromamba did not install restic; put restic $least_restic or later on the PATH"
  hash -r
  restic version >&2
}

# With its default compression, and a cache.
restic_in() { restic --quiet --repo "$1" --cache-dir restic-cache "${@:2}" >/dev/null; }

find_earlier_release() {
  [[ -z ${EARLIER_RELEASE:-} ]] || return 0
  local source=$peers/$earlier_commit
  EARLIER_RELEASE=$source/build/bin/counterchain
  [[ ! -x $EARLIER_RELEASE ]] || return 0
  mkdir -p "$source"
  if ! git -C "$repository" archive "$earlier_commit" | tar -x -C "$source" ||
    ! BUILD_DIR=$source/build "$source/scripts/build.sh" >&2; then
    fail "cannot build $earlier_commit from git; name its counterchain in EARLIER_RELEASE"
  fi
}
