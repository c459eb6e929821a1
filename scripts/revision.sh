#!/usr/bin/env bash
# Prints the part of a package's version that rises with each commit: the number of commits, then the
# last one's time, which orders shallow clones. COUNTERCHAIN_REVISION replaces it where there is no .git.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ${COUNTERCHAIN_REVISION:-} ]]; then
  echo "$COUNTERCHAIN_REVISION"
elif [[ -e .git ]]; then
  # Under sudo, the clone is another user's.
  git=(git --git-dir=.git)
  count=$("${git[@]}" rev-list --count HEAD)
  TZ=UTC "${git[@]}" log -1 --no-show-signature --date=format-local:%Y%m%d%H%M%S --format="$count.%cd"
else
  echo 0
fi
