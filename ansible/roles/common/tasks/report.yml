---
- name: Name the hosts that were missed  # noqa: run-once The playbook's strategy is linear.
  ansible.builtin.fail:
    msg: "{{ lookup('ansible.builtin.template', 'report.j2') }}"
  run_once: true
  when: counterchain_missed_hosts | length > 0
