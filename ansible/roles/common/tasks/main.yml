---
- name: Make the directories
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: [/etc/counterchain, /var/cache/counterchain]

- name: Copy the package
  ansible.builtin.copy:
    src: "{{ counterchain_package or counterchain_built_package }}"
    dest: /var/cache/counterchain/counterchain.deb
    mode: "0644"
  register: counterchain_copy

- name: Compare it with the installed version
  ansible.builtin.shell: >-
    test "$(dpkg-query --show --showformat '${db:Status-Status} ${Version}' counterchain)"
    = "installed $(dpkg-deb --field /var/cache/counterchain/counterchain.deb Version)"
  register: counterchain_comparison
  check_mode: false
  changed_when: false
  failed_when: false

# The tasks that follow need the programs, so this cannot wait for the handlers.
- name: Install the package  # noqa: no-handler
  when: counterchain_copy is changed or counterchain_comparison.rc != 0
  block:
    - name: Update the package lists
      ansible.builtin.apt:
        update_cache: true

    # Versions are hashes, so half of all upgrades look like downgrades, and for those the apt
    # module would not fetch new dependencies.
    - name: Install it with its dependencies  # noqa: command-instead-of-module
      ansible.builtin.command: >-
        apt-get install --yes --reinstall --allow-downgrades --no-install-recommends
        -o DPkg::Lock::Timeout=120 /var/cache/counterchain/counterchain.deb
      environment:
        DEBIAN_FRONTEND: noninteractive
      changed_when: true

- name: Make the group of the shared directory
  ansible.builtin.group:
    name: counterchain-share
    gid: "{{ counterchain_share_gid }}"
  when: counterchain_share | length > 0
