#!/usr/bin/env bash
# Fetches the GCMs that are faster than Debian's, for kernel_bench to load when it runs: libgcrypt
# through micromamba, and ring through cargo. One that cannot be had is left out.
# Usage: tests/bench/peers.sh BUILD_DIR
set -euo pipefail
peers=$(realpath -m "$1")/peers
cd "$(dirname "$0")"
mkdir -p "$peers"

[[ -e $peers/libgcrypt/lib/libgcrypt.so.20 ]] ||
  micromamba create -q -y -p "$peers/libgcrypt" -c conda-forge libgcrypt-lib=1.12.2 >&2 ||
  echo "warning: micromamba did not install libgcrypt, so it is left out" >&2

# Built in a copy, since cargo writes beside the source.
cp -pr ring "$peers"
cargo build -q --release --manifest-path "$peers/ring/Cargo.toml" --target-dir "$peers/ring/target" ||
  echo "warning: cargo did not build ring, so it is left out" >&2
