---
# Root could be led astray by a link in a user's home, or be kept out of one on NFS.
- name: Work as {{ account }}
  become: true
  become_user: "{{ account }}"
  vars:
    folder: "{{ counterchain_host.homes[account] }}/.config/counterchain"
  block:
    - name: Make the settings folder of {{ account }}
      ansible.builtin.file:
        path: "{{ folder }}"
        state: directory
        mode: "0700"

    - name: Make the network key of {{ account }}
      ansible.builtin.command:
        argv: [counterchain, keygen, --node, -o, "{{ folder }}/node.key"]
        creates: "{{ folder }}/node.key"
      # Coordinators may share their homes.
      throttle: 1
      register: counterchain_keygen

    - name: Name that key in the settings of {{ account }}
      ansible.builtin.lineinfile:
        path: "{{ folder }}/config"
        regexp: ^\s*node-key\s*=
        line: node-key = {{ folder }}/node.key
        create: true
        mode: "0600"
      # The lines around it may hold secrets.
      diff: false

    - name: Read the public key of {{ account }}
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('ansible.builtin.file', 'checked_key.sh') }}", checked_key, "{{ folder }}/node.key.pub"]
      register: counterchain_public_key
      check_mode: false
      changed_when: false
      when: not (ansible_check_mode and counterchain_keygen is changed)

# A worker rejects a whole allow-list for one damaged key, which would keep revoked users in it. So
# that user is left out, and the closing check fails with their name.
- name: Note the public key of {{ account }}
  ansible.builtin.set_fact:
    counterchain_user_keys: "{{ counterchain_user_keys | combine({account: key}) }}"
  vars:
    key: "{{ counterchain_public_key.stdout | default(counterchain_unmade_key) }}"
  when: key | length > 0
