---
- name: Name the workers that a revocation left out  # noqa: run-once The playbook's strategy is linear.
  ansible.builtin.debug:
    msg: "Revocation is incomplete: --limit left out {{ outside | join(', ') }}."
  run_once: true
  vars:
    outside: "{{ groups.counterchain_workers | default([]) | reject('in', ansible_play_hosts_all) }}"
  when:
    - outside | length > 0
    - counterchain_run_workers | map('extract', hostvars, 'counterchain_revokes') | select('defined') | select | list | length > 0

- name: Name the hosts that a new package left out  # noqa: run-once The playbook's strategy is linear.
  ansible.builtin.debug:
    msg: >-
      This run left out or missed {{ outside | join(', ') }}. A host whose package speaks another protocol
      cannot work with the updated ones.
  run_once: true
  vars:
    outside: "{{ (groups.counterchain_coordinators | default([]) + groups.counterchain_workers | default([])) | unique | reject('in', ansible_play_hosts) }}"
  when:
    - outside | length > 0
    - counterchain_harmed_hosts | length == 0
    - ansible_play_hosts | map('extract', hostvars) | selectattr('counterchain_update.previous_package', 'defined') | list | length > 0

- name: Name the hosts that were missed  # noqa: run-once The playbook's strategy is linear.
  ansible.builtin.fail:
    msg: "{{ lookup('ansible.builtin.template', 'report.j2') }}"
  run_once: true
  when: counterchain_missed_hosts | length > 0
