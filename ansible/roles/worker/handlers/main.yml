---
- name: Restart the worker
  ansible.builtin.systemd:
    name: counterchain-worker
    state: restarted
  # One that was not running has only just started.
  when: counterchain_start.status.ActiveState | default('') != 'inactive'
