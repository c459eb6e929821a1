#!/usr/bin/env bash
# Prints the node key in a .pub file if its checksum holds, and otherwise nothing.
set -euo pipefail
prefix=counterchain-node-public-
key=$(grep -m1 -oE "${prefix}[0-9a-f]{72}" "$1") || exit 0
hex=${key#"$prefix"}
sum=$({ printf %s "$prefix" && tr a-f A-F <<<"${hex:0:64}" | basenc --base16 -d; } | sha256sum)
[[ ${sum:0:8} != "${hex:64}" ]] || echo "$key"
