---
- name: Check that every coordinator has given its keys
  ansible.builtin.assert:
    that: groups.counterchain_coordinators | map('extract', hostvars) | rejectattr('counterchain_user_keys', 'defined') | length == 0
    fail_msg: >-
      The allow-list needs every coordinator's keys. Include counterchain_coordinators in --limit,
      and take a coordinator that cannot be reached out of the inventory.
    quiet: true

- name: Make the worker's user
  ansible.builtin.user:
    name: counterchain
    system: true
    home: /nonexistent
    create_home: false
    shell: /usr/sbin/nologin

- name: Make the worker's key
  ansible.builtin.command:
    cmd: counterchain keygen --node -o /etc/counterchain/worker.key
    creates: /etc/counterchain/worker.key
  notify: Restart the worker

- name: Let the worker read its key
  ansible.builtin.file:
    path: /etc/counterchain/worker.key
    owner: root
    group: counterchain
    mode: "0640"

- name: Allow the listed users' keys
  ansible.builtin.template:
    src: allow.j2
    dest: /etc/counterchain/allow
    mode: "0644"

- name: Write the service
  ansible.builtin.template:
    src: counterchain-worker.service.j2
    dest: /etc/systemd/system/counterchain-worker.service
    mode: "0644"
  notify: Restart the worker

- name: Start the worker
  ansible.builtin.systemd:
    name: counterchain-worker
    state: started
    enabled: true
    daemon_reload: true
  register: counterchain_start

# These two do not rely on what this run changed, since an earlier one may have been cut off
# between a change and its handler.
- name: Reread the allow-list
  ansible.builtin.systemd:
    name: counterchain-worker
    state: reloaded
  changed_when: false

- name: Look for files that are newer than the running worker
  ansible.builtin.shell: |
    started=$(systemctl show counterchain-worker --property ExecMainStartTimestamp --value --timestamp unix)
    find /usr/bin/counterchain-worker /etc/counterchain/worker.key \
      /etc/systemd/system/counterchain-worker.service -newerct "@$((${started#@} + 1))"
  register: counterchain_newer_files
  changed_when: counterchain_newer_files.stdout | length > 0
  notify: Restart the worker

- name: Read the worker's public key
  ansible.builtin.slurp:
    src: /etc/counterchain/worker.key.pub
  register: counterchain_public_key

- name: Note the worker's line of the cluster file
  ansible.builtin.set_fact:
    counterchain_cluster_line: >-
      {{ counterchain_address | regex_replace('^(.*:.*)$', '[\1]') }}:{{ counterchain_port }}
      {{ counterchain_public_key.content | b64decode | regex_search('counterchain-node-public-[0-9a-f]+') }}
