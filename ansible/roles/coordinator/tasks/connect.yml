---
- name: Read the old cluster file
  ansible.builtin.slurp:
    src: /etc/counterchain/cluster
  register: counterchain_old_cluster
  failed_when: false

- name: Write the cluster file
  ansible.builtin.template:
    src: cluster.j2
    dest: /etc/counterchain/cluster
    mode: "0644"

- name: Check that each user reaches every worker, and that all have this build
  ansible.builtin.command: counterchain status --cluster /etc/counterchain/cluster
  become: true
  become_user: "{{ item }}"
  loop: "{{ counterchain_users }}"
  register: counterchain_status
  changed_when: false
  failed_when: counterchain_status.rc != 0 or 'not every worker has' in counterchain_status.stderr

- name: Send an eight-process Counter Chain message through all workers
  ansible.builtin.command:
    argv: [bash, -c, "{{ lookup('ansible.builtin.file', 'try_cluster.sh') }}", try_cluster, /etc/counterchain/cluster, "{{ counterchain_share | default('') }}"]
  become: true
  become_user: "{{ counterchain_users[0] }}"
  changed_when: false
