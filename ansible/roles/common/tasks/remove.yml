---
- name: Purge the package
  ansible.builtin.apt:
    name: counterchain
    state: absent
    purge: true

- name: Remove the keys, settings and builds
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: [/etc/counterchain, /var/cache/counterchain]

- name: Remove the group of the shared directory
  ansible.builtin.group:
    name: counterchain-share
    state: absent
