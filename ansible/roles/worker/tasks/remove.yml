---
- name: Look for the service
  ansible.builtin.stat:
    path: /etc/systemd/system/counterchain-worker.service
  register: counterchain_unit

- name: Remove the service
  when: counterchain_unit.stat.exists
  block:
    - name: Stop the worker
      ansible.builtin.systemd:
        name: counterchain-worker
        state: stopped
        enabled: false

    - name: Remove its unit
      ansible.builtin.file:
        path: "{{ counterchain_unit.stat.path }}"
        state: absent

    - name: Have systemd forget it
      ansible.builtin.systemd:
        daemon_reload: true

- name: Remove the worker's user
  ansible.builtin.user:
    name: counterchain
    state: absent
