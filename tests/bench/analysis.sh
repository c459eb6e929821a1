#!/usr/bin/env bash
# Times analyze, audit and the security margins, and looks for false witnesses.
# Usage: tests/bench/analysis.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
example=$PWD/docs/present.c
source tests/bench/timing.sh

quietly() { counterchain "$@" -q --threads 2 >/dev/null; }

# A hundred sequences of a million bits.
head -c 12500000 /dev/urandom >random
for _ in $(seq "${ROUNDS:-5}"); do
  time_once analyze quietly analyze --json random
  time_once audit quietly audit -o out
done
awk -v analyze="${best[analyze]}" -v audit="${best[audit]}" 'BEGIN {
  print "| Work | Seconds |\n|---|--:|"
  printf "| Analysing 100 million bits, two threads | %#.3g |\n", analyze / 1e6
  printf "| Auditing the default scheme, two threads | %#.3g |\n", audit / 1e6
}'

printf '\n| Cipher | Rounds told from random | Target | Seconds | Target |\n|---|--:|--:|--:|--:|\n'
for target in aes-128:3 des:6 serpent:4 speck:10 present-80:-; do
  cipher=${target%:*}
  time_once "$cipher" quietly audit --margin --plugin "$example" --cipher "$cipher" --force -o margin
  jq -r --arg least "${target#*:}" --argjson time "${best[$cipher]}" \
    '.[] | "| `\(.cipher)` | \(.distinguished) of \(.rounds) | \($least) | \($time / 1e5 | round / 10) | 60 |"' margin/margin.json
done

jq -n '{name: "full", title: "Full ciphers", claims: ["aes-128", "aes-192", "aes-256", "des", "2des", "3des",
  "serpent", "speck"] | map({claim: "\(.) cannot be told from random", scheme: {cipher: ., mode: "ecb"}, checks: "distinguisher"})}' >seeds.json
for seed in $(seq "${SEEDS:-50}"); do
  quietly reproduce seeds.json --seed "$seed" --force -o seeds
  cat seeds/claims.json
done | jq -rs 'add | "\nFull ciphers flagged: \(map(select(.finding != "confirmed")) | length) of \(length) searches. The target is 0."'
