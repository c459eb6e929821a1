#!/usr/bin/env bash
# Lints the playbooks and roles.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages ansible-lint
# The example inventory only gives the playbooks their groups; no host is contacted.
LC_ALL=C.UTF-8 ANSIBLE_INVENTORY=ansible/inventory.example.yml ansible-lint --nocolor ansible </dev/null
