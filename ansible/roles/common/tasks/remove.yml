---
- name: Remove the programs
  counterchain_install:
    state: absent

- name: Remove the keys, settings and builds
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: [/etc/counterchain, /var/cache/counterchain]

- name: Remove the group of the shared directory
  counterchain_share:
    state: absent
