#!/usr/bin/env bash
# Prints the node key in a .pub file if its checksum holds, and otherwise nothing.
set -euo pipefail
prefix=counterchain-node-public-
key=$(grep -m1 -oE "${prefix}[0-9a-f]{72}" "$1") || exit 0
hex=${key#"$prefix"}
# shellcheck disable=SC2001 # Only bash 5.2 can put the match in the replacement.
sum=$(printf %s%b "$prefix" "$(sed 's/../\\x&/g' <<<"${hex:0:64}")" | sha256sum)
[[ ${sum:0:8} != "${hex:64}" ]] || echo "$key"
