---
- name: Find each host's release and architecture
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, platform]

- name: Hash the sources
  ansible.builtin.find:
    paths: "{{ [counterchain_source] | product(counterchain_source_folders) | map('path_join') }}"
    recurse: true
    get_checksum: true
  register: counterchain_sources
  delegate_to: localhost
  become: false

- name: Name each host's package
  ansible.builtin.set_fact:
    counterchain_built_package: "{{ counterchain_package_cache }}/{{ platform }}-{{ digest[:16] }}.deb"
  vars:
    platform: "{{ ansible_facts.distribution }}-{{ ansible_facts.distribution_release }}-{{ ansible_facts.architecture }}"
    files: "{{ counterchain_sources.files | sort(attribute='path') }}"
    digest: >-
      {{ [files | map(attribute='path') | map('relpath', counterchain_source),
          files | map(attribute='checksum'),
          lookup('ansible.builtin.file', counterchain_source ~ '/CMakeLists.txt'),
          counterchain_build_environment] | to_json | hash('sha256') }}

- name: Say that a package would be built
  ansible.builtin.debug:
    msg: "{{ counterchain_built_package }} would be built."
  changed_when: true
  when: ansible_check_mode and counterchain_built_package is not file

# Coordinators come first, so a worker gets a compiler only if no coordinator is of its kind.
- name: Build the missing packages, each on the first host of its kind
  when:
    - not ansible_check_mode
    - counterchain_built_package is not file
    - inventory_hostname == alike[0]
  vars:
    alike: >-
      {{ ansible_play_hosts | map('extract', hostvars)
         | selectattr('counterchain_built_package', 'defined')
         | selectattr('counterchain_built_package', 'eq', counterchain_built_package)
         | map(attribute='inventory_hostname') }}
    tree: /var/cache/counterchain/source
    archive: "{{ counterchain_built_package }}.tar.gz"
  block:
    - name: Make the package cache
      ansible.builtin.file:
        path: "{{ counterchain_package_cache }}"
        state: directory
        mode: "0755"
      delegate_to: localhost
      become: false

    - name: Pack the sources  # noqa: command-instead-of-module ansible-core has no archive module.
      ansible.builtin.command:
        argv: "{{ ['tar', '-czf', archive, '-C', counterchain_source, 'CMakeLists.txt', 'README.md', 'tests/CMakeLists.txt'] + counterchain_source_folders }}"
      delegate_to: localhost
      become: false
      changed_when: true

    - name: Install ccache, which keeps later builds short
      ansible.builtin.apt:
        name: ccache
        update_cache: true

    - name: Empty the source tree
      ansible.builtin.file:
        path: "{{ tree }}"
        state: "{{ item }}"
        mode: "0755"
      loop: [absent, directory]

    - name: Unpack the sources
      ansible.builtin.unarchive:
        src: "{{ archive }}"
        dest: "{{ tree }}"
        extra_opts: [--no-same-owner, --no-same-permissions, --touch]

    - name: Remove the packed sources
      ansible.builtin.file:
        path: "{{ archive }}"
        state: absent
      delegate_to: localhost
      become: false

    # The building host gets no .git.
    - name: Find the revision
      ansible.builtin.command:
        argv: [bash, "{{ counterchain_source }}/scripts/revision.sh"]
      delegate_to: localhost
      become: false
      register: counterchain_revision
      changed_when: false

    - name: Build the package
      ansible.builtin.command: bash {{ tree }}/scripts/package.sh -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
      environment: "{{ ours | combine(counterchain_build_environment) }}"
      vars:
        ours:
          CCACHE_DIR: /var/cache/counterchain/ccache
          # For precompiled headers, and for files that have only just been written.
          CCACHE_SLOPPINESS: pch_defines,time_macros,include_file_mtime,include_file_ctime
          COUNTERCHAIN_REVISION: "{{ counterchain_revision.stdout }}"
      register: counterchain_build
      changed_when: true

    # This must come last: once the package exists, the block's condition is false.
    - name: Fetch the package
      ansible.builtin.fetch:
        src: "{{ counterchain_build.stdout_lines[-1] }}"
        dest: "{{ counterchain_built_package }}"
        flat: true
