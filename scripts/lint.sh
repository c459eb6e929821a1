#!/usr/bin/env bash
# Checks formatting and lints the given files, or every tracked file.
# It needs build/ built with the tests, the benchmarks and Python, as .ci/run leaves it.
set -euo pipefail
cd "$(dirname "$0")/.."

files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files)

# Usage: on_files PATTERN XARGS_ARGUMENT...
on_files() {
  printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } | xargs -r -d '\n' "${@:2}"
}

on_files '\.[ch]pp$' clang-format-22 --dry-run --Werror
on_files '\.(sh|sbatch)$|^\.ci/run$' shellcheck --external-sources
python_settings=(--config coordinator/python/pyproject.toml --no-cache --quiet)
on_files '\.pyi?$' build/venv/bin/ruff format --check "${python_settings[@]}"
on_files '\.pyi?$' build/venv/bin/ruff check "${python_settings[@]}"
on_files '\.pyi?$' bash -c 'build/venv/bin/mypy --config-file coordinator/python/pyproject.toml \
  --cache-dir build/mypy build/python/counterchain coordinator/python/wheel_backend.py tests/bench \
  ansible/library ansible/filter_plugins'
# Clang cannot read GCC's precompiled headers, nor take its parameters.
mkdir -p build/lint
sed -E 's/ -Winvalid-pch| --param=[^ ]*| -include [^"]*cmake_pch\.hxx//g' build/compile_commands.json \
  >build/lint/compile_commands.json
# A file that is compiled in a batch is linted in it.
mapfile -t batches < <(sed -nE 's/ *"file": "(.*\.cxx)",?/\1/p' build/compile_commands.json)
mapfile -t files < <(for file in "${files[@]}"; do
  grep -lF "\"$(realpath "$file")\"" "${batches[@]}" || echo "$file"
done | sort -u)
# The MPI baseline cannot be parsed where the build found no Open MPI.
grep -q scatter_gather.cpp build/compile_commands.json ||
  mapfile -t files < <(printf '%s\n' "${files[@]}" | grep -v scatter_gather.cpp)
# For the few files outside the build, clang-tidy borrows the flags of a neighbour.
on_files '\.(cpp|cxx)$' -n 1 -P "$(nproc)" clang-tidy-22 -p build/lint --quiet \
  --extra-arg="-I$PWD/build/include" --extra-arg="-I$PWD" \
  --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-error
