#!/bin/bash
# Runs a tool once for each list of names in the folder PARTS, all at once. They keep what an archive
# keeps. To tar, an ACL is one more attribute, which takes fewer calls than --acls.
# Usage: sixteen.sh (tar|du|cp) PARTS TREE [OUTPUT_FOLDER]
set -euo pipefail
cd "$3"

processes=()
for part in "$2"/*; do
  mapfile -t names <"$part"
  case $1 in
    tar) tar -c --format posix --numeric-owner --sparse --xattrs --xattrs-include '*' \
      -f "$4/${part##*/}.tar" "${names[@]}" & ;;
    du) du -s "${names[@]}" >/dev/null & ;;
    cp) cp -a --parents -t "$4" "${names[@]}" & ;;
  esac
  processes+=($!)
done
for process in "${processes[@]}"; do wait "$process"; done
[[ $1 == du ]] || sync -f "$4"
