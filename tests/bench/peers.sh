#!/usr/bin/env bash
# Gets what kernel_bench loads when it runs: the libraries that are faster than Debian's, through
# micromamba and cargo, and the kernels of an earlier release. One that cannot be had is left out.
# Usage: tests/bench/peers.sh BUILD_DIR
set -euo pipefail
BUILD_DIR=$(realpath -m "$1")
cd "$(dirname "$0")/../.."
source tests/bench/earlier/release.sh
cd tests/bench
mkdir -p "$peers"

# Usage: from_conda NAME PACKAGE
from_conda() {
  [[ -d $peers/$1/lib ]] || micromamba create -q -y -p "$peers/$1" -c conda-forge "$2" >&2 ||
    echo "warning: micromamba did not install $1, so it is left out" >&2
}
from_conda libgcrypt libgcrypt-lib=1.12.2
from_conda openssl openssl=4.0.1

# Built in a copy, since cargo writes beside the source.
cp -pr ring "$peers"
cargo build -q --release --manifest-path "$peers/ring/Cargo.toml" --target-dir "$peers/ring/target" ||
  echo "warning: cargo did not build ring, so it is left out" >&2

{
  build_earlier_release &&
    cmake --install "$peers/$earlier_commit/build" --prefix "$peers/$earlier_commit/installed" >/dev/null &&
    cmake -S earlier -B "$peers/earlier" -G Ninja -DCMAKE_BUILD_TYPE=Release --log-level=WARNING \
      -DCMAKE_PREFIX_PATH="$peers/$earlier_commit/installed" &&
    cmake --build "$peers/earlier"
} >&2 || echo "warning: $earlier_commit was not built from git, so it is left out" >&2
