#!/usr/bin/env bash
# Deploys to nine booted hosts with the real playbooks, and tries the cluster. Needs root.
#
# Usage: tests/lab/test.sh [--keep] [CHECK...]
# The checks are the check_ functions in checks/, run in the order given. Most need `deploy` or `build`
# before them. `tutorial`, `ssh`, `slurm` and `fresh_dry_run` need new hosts; `share`, `tarball` and `released` new
# or removed ones. `build edited_cipher` are too slow to run unless named, and
# `slurm_resume` is a part of `slurm`.
# --keep leaves the lab up, as LAB=test, and a later run goes on in it.
# LAB_PACKAGE and LAB_TARBALL name a prebuilt .deb and portable tarball.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
source tests/lab/checks/support.sh
source tests/lab/checks/packages.sh
source tests/lab/checks/launch.sh
source tests/lab/checks/slurm.sh
source tests/lab/checks/playbooks.sh
source tests/lab/checks/dry_runs.sh
source tests/lab/checks/failed_upgrades.sh
source tests/lab/checks/share.sh
source tests/lab/checks/tarball.sh
source tests/lab/checks/released.sh
source tests/lab/checks/security.sh
source tests/lab/checks/faults.sh
source tests/lab/checks/testbed.sh

keep=false
if [[ ${1:-} == --keep ]]; then keep=true && shift; fi
checks=("$@")
((${#checks[@]})) || checks=(portable versions tutorial ssh slurm fresh_dry_run deploy second_run
  dry_run service ipv6 reproduce job_log unlisted_key capture streamed_faults shared_faults sshfs revoke
  upgrade dead_workers dead_coordinator rollback remove share tarball released testbed)
for check in "${checks[@]}"; do
  declare -F "check_$check" >/dev/null || fail "there is no check '$check'"
done

if $keep; then export LAB=${LAB:-test}; else export LAB=test-$$; fi
state=$(lab path)
share=$state/share
install_packages ansible-core jq tcpdump
package=${LAB_PACKAGE:-$(scripts/package.sh)}
tarball=${LAB_TARBALL:-$(scripts/package.sh --portable)}
# Ansible would take a relative path from the playbook's folder.
package=$(realpath -e "$package")
tarball=$(realpath -e "$tarball")
lab stock "$(dpkg-deb --field "$package" Depends)" gnuplot-nox
$keep || trap 'lab down' EXIT
[[ -d $state ]] || lab up

passed=0 failed=0
for check in "${checks[@]}"; do
  started=$SECONDS
  # In the background, because bash ignores `set -e` in anything whose status is being tested.
  "check_$check" </dev/null &>"$state/check.log" &
  if wait $!; then
    echo "ok      $check ($((SECONDS - started)) s)"
    ((++passed))
  elif (($? == 77)); then
    echo "skipped $check: $(tail -n 1 "$state/check.log")"
  else
    tail -n 60 "$state/check.log"
    echo "FAILED  $check"
    ((++failed))
    # Each check needs the cluster as a passing one leaves it.
    break
  fi
done
echo "lab: $passed passed, $failed failed, $((${#checks[@]} - passed - failed)) skipped"
((failed == 0))
