---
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
  when: not counterchain_host.has_worker_key

- name: Look at the worker's key
  when: counterchain_host.has_worker_key or not ansible_check_mode
  block:
    - name: Let the worker read its key
      ansible.builtin.file:
        path: /etc/counterchain/worker.key
        owner: root
        group: counterchain
        mode: "0640"

    - name: Read the worker's public key
      ansible.builtin.slurp:
        src: /etc/counterchain/worker.key.pub
      register: counterchain_worker_key

- name: Note whether a key is revoked
  ansible.builtin.set_fact:
    counterchain_revokes: >-
      {{ counterchain_host.allow | regex_findall('counterchain-node-public-[0-9a-f]+')
         | reject('in', lookup('ansible.builtin.template', 'allow.j2')) | list | length > 0 }}

- name: Allow the listed users' keys
  ansible.builtin.template:
    src: allow.j2
    dest: /etc/counterchain/allow
    mode: "0644"

# Even if it has not changed, since an earlier run may have been cut off here. A worker that is not
# running reads it when it starts.
- name: Reread the allow-list  # noqa: command-instead-of-module
  ansible.builtin.shell: systemctl reload counterchain-worker || ! systemctl is-active counterchain-worker
  register: counterchain_reload
  changed_when: false
