#!/usr/bin/env bash
# Installs what the build needs, and leaves both programs in build/bin.
# Usage: scripts/build.sh [--tests] [--benchmarks] [--python] [--list-packages] [-DCMAKE_SETTING=VALUE...]
# BUILD_DIR names another build directory, and TARGETS the only targets to build.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

packages=(
  cmake g++ ninja-build pkgconf protobuf-compiler
  cppzmq-dev libboost-program-options-dev libfmt-dev libgcrypt20-dev libhwy-dev libprotobuf-dev
  libsodium-dev libspdlog-dev libutfcpp-dev libzmq3-dev libzstd-dev nlohmann-json3-dev
  libboost-dev libcsv-dev libkissfft-dev libstb-dev
)
build=${BUILD_DIR:-build}
python=
settings=()
targets=(counterchain counterchain-worker manual)
for argument in "$@"; do
  case $argument in
    --tests)
      packages+=(acl attr gnuplot-nox imagemagick jq libgmock-dev libgtest-dev librapidcheck-dev
        openssl rsync util-linux-extra zstd)
      settings+=(-DCOUNTERCHAIN_TESTS=ON)
      targets=(all)
      ;;
    --benchmarks)
      packages+=(age jq libbenchmark-dev libbotan-2-dev libcrypto++-dev libssl-dev openssl time
        util-linux-extra)
      [[ $(uname -m) != x86_64 ]] || packages+=(libipsec-mb-dev)
      settings+=(-DCOUNTERCHAIN_BENCHMARKS=ON)
      targets=(all)
      ;;
    --python)
      packages+=(python3-dev python3-venv)
      python=$(realpath -m "$build")/venv/bin/python
      settings+=(-DCOUNTERCHAIN_PYTHON=ON "-DPython_EXECUTABLE=$python")
      targets=(all)
      ;;
    --list-packages)
      printf '%s\n' "${packages[@]}"
      exit
      ;;
    -D*) settings+=("$argument") ;;
    *)
      echo "usage: scripts/build.sh [--tests] [--benchmarks] [--python] [-DCMAKE_SETTING=VALUE...]" >&2
      exit 2
      ;;
  esac
done
install_packages "${packages[@]}"

requirements=coordinator/python/requirements.txt
if [[ -n $python ]] && ! cmp -s $requirements "$build/venv/requirements.txt"; then
  python3 -m venv --clear "$build/venv"
  "$python" -m pip install -q --disable-pip-version-check --no-compile -r $requirements >&2
  cp $requirements "$build/venv"
fi

[[ -f $build/CMakeCache.txt ]] || settings+=(-G Ninja)
if ((${#settings[@]})); then
  cmake -S . -B "$build" --log-level=WARNING "${settings[@]}"
fi
[[ -z ${TARGETS:-} ]] || read -ra targets <<<"$TARGETS"
cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}"
