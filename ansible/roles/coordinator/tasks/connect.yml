---
- name: Write the cluster file
  ansible.builtin.template:
    src: cluster.j2
    dest: /etc/counterchain/cluster
    mode: "0644"

- name: Try the workers that this run has set up
  when: lines | length > 0 and counterchain_package_is_proven and not ansible_check_mode
  vars:
    lines: "{{ counterchain_live_workers | map('extract', hostvars, 'counterchain_cluster_line') | select('defined') | join('\n') }}"
  block:
    - name: Ask for this host's build
      ansible.builtin.command: counterchain --version
      register: counterchain_version
      changed_when: false

    - name: Check that each user reaches them, and that all have this build
      ansible.builtin.command:
        cmd: counterchain status --json --cluster /dev/stdin
        stdin: "{{ lines }}"
      become: true
      become_user: "{{ item }}"
      loop: "{{ counterchain_users }}"
      register: counterchain_status
      changed_when: false
      failed_when: >-
        counterchain_status.rc != 0
        or (counterchain_status.stdout | from_json).workers | map(attribute='build')
           | reject('in', counterchain_version.stdout) | list | length > 0

    - name: Send an eight-process Counter Chain message through them
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('ansible.builtin.file', 'try_cluster.sh') }}", try_cluster]
        stdin: "{{ lines }}"
      # Ansible would expand a $ in an argument.
      environment:
        SHARED_DIRECTORY: "{{ counterchain_share }}"
      become: true
      become_user: "{{ counterchain_users[0] }}"
      changed_when: false
