---
- name: Compare the package with the one in use
  ansible.builtin.copy:
    src: "{{ counterchain_package or counterchain_built_package }}"
    dest: /var/cache/counterchain/counterchain.{{ counterchain_package_kind }}
    mode: "0644"
  check_mode: true
  diff: false
  register: counterchain_comparison
  when: counterchain_package is truthy or counterchain_built_package is file or not ansible_check_mode

- name: Take a package that is yet to be built for a new one
  ansible.builtin.set_fact:
    counterchain_comparison: {changed: true}
  when: counterchain_comparison is skipped

- name: Make the directories
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: [/etc/counterchain, /var/cache/counterchain]
  when: not counterchain_host.has_directories

- name: Copy the package  # noqa: no-handler
  ansible.builtin.copy:
    src: "{{ counterchain_package or counterchain_built_package }}"
    dest: "{{ counterchain_offered_package }}"
    mode: "0644"
  diff: false
  when: counterchain_comparison is changed and not ansible_check_mode

# Keys are made with the program. A host that has one keeps it until its turn comes.
- name: Install the package on a new host
  counterchain_install:
    package: "{{ counterchain_offered_package if counterchain_comparison.changed else '' }}"
    # A host that has lost its programs still has the package to roll back to.
    keep: "{{ not counterchain_host.has_kept_package }}"
  when: not counterchain_host.program_runs

- name: Make the group of the shared directory
  counterchain_share:
    gid: "{{ counterchain_share_gid }}"
  when: counterchain_share | length > 0 and not counterchain_is_coordinator
