#!/usr/bin/env bash
# Checks that includes point down the table of folders in docs/contributing.md.
set -euo pipefail
cd "$(dirname "$0")/.."

# A second name in a row is a sibling of the first.
declare -A rank=()
row=0
while IFS='|' read -r _ names _; do
  read -ra folders <<<"${names//[\`,]/}"
  ((++row))
  for folder in "${folders[@]}"; do
    [[ -d $folder ]] || folder=${folders[0]%/*}/$folder
    [[ -d $folder ]] || { echo "The table names $folder, which is no folder." && exit 1; }
    rank[$folder]=$row
  done
done < <(sed -n '/^| Folder /,/^$/p' docs/contributing.md | grep '^| `')

# Usage: find_rank PATH. Sets `found`.
find_rank() {
  local folder=$1
  until [[ ${rank[$folder]:-} ]]; do
    [[ $folder == */* ]] || { echo "The table lacks the folder of $1." && exit 1; }
    folder=${folder%/*}
  done
  found=${rank[$folder]}
}

status=0
while IFS='"' read -r place included _; do
  find_rank "${place%%:*}"
  own=$found
  find_rank "$included"
  ((found >= own)) || { echo "${place%%:*} includes $included, which is above it." && status=1; }
done < <(grep -rE '^#include "(common|coordinator|worker|proto)/' common coordinator worker)
exit "$status"
