#!/usr/bin/env bash
# Prints the path of a .deb that speaks protocol 1, for the lab to upgrade. It is built from git
# history, once, and kept in LAB_CACHE.
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=79817d4
cache=${LAB_CACHE:-/var/cache/counterchain-lab}
package=$cache/$commit-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release).deb
mkdir -p "$cache"
exec 9>"$package.lock"
flock 9
if [[ ! -f $package ]]; then
  source=$(mktemp -d)
  trap 'rm -rf "$source"' EXIT
  git archive $commit | tar -x -C "$source"
  # Nothing times it, so it is not optimised. Naming the files leaves the static programs out.
  built=$(BUILD_DIR=build TARGETS='bin/counterchain bin/counterchain-worker manual' \
    "$source/scripts/package.sh" -DCMAKE_BUILD_TYPE=None)
  cp "$built" "$package.new"
  mv "$package.new" "$package"
fi
echo "$package"
