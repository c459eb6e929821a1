#!/usr/bin/env bash
# Runs the core's vectors under QEMU: this build on an x86-64 without AVX2 or AES-NI, then a cross
# build on aarch64. Run it on x86-64.
# Usage: tests/portability/other_cpus.sh [x86-64|aarch64]
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
export RC_PARAMS='seed=20260101 max_success=5'

# Usage: vectors BUILD EMULATOR...
vectors() {
  printf '%s\n' cipher mode segment | xargs -P "$(nproc)" -I {} "${@:2}" "$1/tests/bin/{}_test" --gtest_brief=1
}

old_x86() {
  install_packages qemu-user
  scripts/build.sh --tests
  local build=${BUILD_DIR:-build} old=(qemu-x86_64 -cpu qemu64) stored=tests/data/format-1
  "${old[@]}" "$build/bin/counterchain" schemes | grep byte
  vectors "$build" "${old[@]}"
  "${old[@]}" "$build/bin/counterchain" decrypt -q -k $stored/test.key $stored/default.cch | cmp - $stored/plain.txt
}

aarch64() {
  install_packages g++-aarch64-linux-gnu mmdebstrap qemu-user
  local root=$PWD/build-aarch64/root
  if [[ ! -f $root/complete ]]; then
    rm -rf "$root"
    mkdir -p build-aarch64
    mmdebstrap --quiet --variant=extract --architectures=arm64 \
      --include="libstdc++-12-dev,$(scripts/build.sh --tests --list-packages | grep -- -dev | paste -sd,)" \
      "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$root"
    # Absolute links would lead to this machine's own libraries.
    find "$root" -type l -lname '/*' -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$root" {} \;
    touch "$root/complete"
  fi
  BUILD_DIR=build-aarch64 TARGETS='cipher_test mode_test segment_test' scripts/build.sh --tests \
    -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/aarch64.cmake" -DCMAKE_SYSROOT="$root"
  vectors build-aarch64 qemu-aarch64 -L "$root"
}

[[ ${1:-} == aarch64 ]] || old_x86
[[ ${1:-} == x86-64 ]] || aarch64
