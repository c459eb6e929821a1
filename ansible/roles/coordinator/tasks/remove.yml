---
- name: Look up the users
  ansible.builtin.getent:
    database: passwd
    key: "{{ item }}"
    fail_key: false
  loop: "{{ counterchain_users }}"
  register: counterchain_accounts

- name: Work as each user who still exists
  vars:
    accounts: >-
      {{ counterchain_accounts.results | map(attribute='ansible_facts.getent_passwd')
         | combine | dict2items | selectattr('value') }}
  block:
    - name: Remove the network keys
      ansible.builtin.file:
        path: "{{ item[0].value[4] }}/.config/counterchain/{{ item[1] }}"
        state: absent
      become: true
      become_user: "{{ item[0].key }}"
      loop: "{{ accounts | product(['node.key', 'node.key.pub']) }}"
      loop_control:
        label: "{{ item[0].key }}: {{ item[1] }}"

    - name: Take them out of the settings
      ansible.builtin.lineinfile:
        path: "{{ item.value[4] }}/.config/counterchain/config"
        line: node-key = {{ item.value[4] }}/.config/counterchain/node.key
        state: absent
      become: true
      become_user: "{{ item.key }}"
      loop: "{{ accounts }}"
      loop_control:
        label: "{{ item.key }}"
