# shellcheck shell=bash
# The release that changes are measured against, and where peers are kept. Source it from the
# repository's root.

repository=$PWD
peers=$(realpath -m "${BUILD_DIR:-build}")/peers
[[ -z ${EARLIER_RELEASE:-} ]] || EARLIER_RELEASE=$(realpath "$EARLIER_RELEASE")
earlier_commit=79817d4

build_earlier_release() {
  local source=$peers/$earlier_commit
  [[ ! -x $source/build/bin/counterchain ]] || return 0
  mkdir -p "$source"
  git -C "$repository" archive "$earlier_commit" | tar -x -C "$source" &&
    BUILD_DIR=$source/build "$source/scripts/build.sh" >&2
}

# Sets EARLIER_RELEASE to its `counterchain`, unless that names one already.
find_earlier_release() {
  [[ -z ${EARLIER_RELEASE:-} ]] || return 0
  EARLIER_RELEASE=$peers/$earlier_commit/build/bin/counterchain
  build_earlier_release && return 0
  echo "error: cannot build $earlier_commit from git; name its counterchain in EARLIER_RELEASE" >&2
  exit 1
}
