---
- name: Look up the users who still exist
  counterchain_survey:
    users: "{{ counterchain_users }}"
  register: counterchain_host

- name: Work as each of them
  vars:
    accounts: "{{ counterchain_host.homes | default({}) | dict2items }}"
  block:
    - name: Remove the network keys
      ansible.builtin.file:
        path: "{{ item[0].value }}/.config/counterchain/{{ item[1] }}"
        state: absent
      become: true
      become_user: "{{ item[0].key }}"
      loop: "{{ accounts | product(['node.key', 'node.key.pub']) }}"
      loop_control:
        label: "{{ item[0].key }}: {{ item[1] }}"

    - name: Take them out of the settings
      ansible.builtin.lineinfile:
        path: "{{ item.value }}/.config/counterchain/config"
        line: node-key = {{ item.value }}/.config/counterchain/node.key
        state: absent
      diff: false
      become: true
      become_user: "{{ item.key }}"
      loop: "{{ accounts }}"
      loop_control:
        label: "{{ item.key }}"

- name: Put the shared directories back as they were found
  counterchain_share:
    state: restored
  throttle: 1
  # A coordinator that stays still needs them.
  when: groups.counterchain_coordinators is subset(ansible_play_hosts_all)
