#!/usr/bin/env bash
# Adds the cipher and the mode of docs/contributing.md to a copy of the sources, and tests them.
set -euo pipefail
cd "$(dirname "$0")/../.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 cp --parents -t "$copy"
cd "$copy"
unset BUILD_DIR

block_from() { sed -n "\\|^$1\$|,/^\`\`\`/p" docs/contributing.md | sed '$d'; }
add_row() { sed -i "0,/^  };/s//$(grep "ROW($1," docs/contributing.md)\n&/" "$2"; }

mkdir common/crypto/cipher/xtea
for file in common/crypto/cipher/xtea/xtea.cpp common/crypto/mode/cc_whole.cpp; do
  block_from "// $file" >"$file"
done
add_row Cipher common/crypto/cipher/ciphers.cpp
add_row Mode common/crypto/mode/modes.cpp

TARGETS=mode_test scripts/build.sh --tests -DCOUNTERCHAIN_WERROR=ON
build/tests/bin/mode_test --gtest_brief=1
bash -euo pipefail <(block_from '# try it')
jq -e '.[] | select(.name == "tamper-detection") | .value == 1' trial-audit/audit.json
