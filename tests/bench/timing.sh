# shellcheck shell=bash
# Sourced by the benchmarks of whole commands. It leaves them in a new folder on tmpfs, with a key.

PATH=$(realpath "${BUILD_DIR:-build}")/bin:$PATH
export LC_ALL=C
source tests/bench/table.sh

work=$(mktemp -d -p "${TMPFS:-/dev/shm}")
disk=$(mktemp -d -p "${DISK:-/var/tmp}")
trap 'rm -rf "$work" "$disk"' EXIT
cd "$work" || exit
export XDG_CONFIG_HOME=$work
counterchain keygen -q -o key
