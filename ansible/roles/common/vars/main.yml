---
counterchain_source_folders: [cmake, common, coordinator, docs, proto, scripts, worker]

counterchain_is_coordinator: "{{ 'counterchain_coordinators' in group_names }}"
counterchain_is_worker: "{{ 'counterchain_workers' in group_names }}"
counterchain_missed_hosts: "{{ ansible_play_hosts_all | reject('in', ansible_play_hosts) }}"
counterchain_run_workers: "{{ groups.counterchain_workers | default([]) | select('in', ansible_play_hosts_all) }}"
counterchain_live_workers: "{{ counterchain_run_workers | select('in', ansible_play_hosts) }}"

counterchain_package_kind: "{{ 'tar.gz' if counterchain_package is search('[.](tar[.]gz|tgz)$') else 'deb' }}"
counterchain_offered_package: /var/cache/counterchain/offered.{{ counterchain_package_kind }}
# The package that this host is yet to install, if any.
counterchain_pending_package: >-
  {{ counterchain_offered_package if counterchain_comparison.changed
     and (counterchain_host.program_runs or counterchain_host.has_kept_package) else '' }}
# The hosts on which the programs did not start with the new package or the new settings.
counterchain_harmed_hosts: >-
  {{ counterchain_missed_hosts | map('extract', hostvars) | selectattr('counterchain_update.harmful', 'defined')
     | selectattr('counterchain_update.harmful') | map(attribute='inventory_hostname') }}
counterchain_gone_back_hosts: >-
  {{ ansible_play_hosts | map('extract', hostvars) | selectattr('counterchain_went_back', 'defined')
     | map(attribute='inventory_hostname') }}
counterchain_package_is_proven: >-
  {{ not counterchain_harmed_hosts and (counterchain_live_workers | length > 0 or not counterchain_run_workers) }}

# Stands in, under --check, for a key that the run would make.
counterchain_unmade_key: (a new key)
