#!/usr/bin/env bash
# Builds with the protobuf under a prefix, such as one of version 22 or later, and runs the tests of
# the header, the wire and the engine.
# Usage: tests/portability/other_protobuf.sh PREFIX
set -euo pipefail
prefix=$(realpath "${1:?name the prefix of a protobuf}")
cd "$(dirname "$0")/../.."

export BUILD_DIR=build-protobuf TARGETS='header_test wire_test engine_test'
PKG_CONFIG_PATH=$prefix/lib/pkgconfig scripts/build.sh --tests
"$prefix/bin/protoc" --version
for program in $TARGETS; do
  "$BUILD_DIR/tests/bin/$program" --gtest_brief=1
done
