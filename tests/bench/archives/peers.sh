# shellcheck shell=bash disable=SC2154 # archives.sh sets the variables.
# Finds the programs that archives are measured against.

export GOMAXPROCS=2 RESTIC_PASSWORD=benchmark RCLONE_CONFIG=/dev/null
source tests/bench/earlier/release.sh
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
