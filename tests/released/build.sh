#!/usr/bin/env bash
# Builds a release from git history, under build/released, and prints its build directory.
# Usage: tests/released/build.sh COMMIT
set -euo pipefail
cd "$(dirname "$0")/../.."

source=$(realpath -m "${BUILD_DIR:-build}")/released/$1
unset BUILD_DIR TARGETS
if [[ ! -d $source ]]; then
  git cat-file -e "$1"
  mkdir -p "$source"
  git archive "$1" | tar -x -C "$source"
fi
"$source/scripts/build.sh" >&2
echo "$source/build"
