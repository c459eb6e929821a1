---
- name: Check that users are listed
  ansible.builtin.assert:
    that: counterchain_users is not string and counterchain_users | length > 0
    fail_msg: Set counterchain_users to a list of the accounts on this host that may use the workers.
    quiet: true

- name: Install gnuplot, which draws the plots of reports
  ansible.builtin.apt:
    name: gnuplot-nox
    install_recommends: false

- name: Start the list of their keys
  ansible.builtin.set_fact:
    counterchain_user_keys: {}

- name: Set up each user
  ansible.builtin.include_tasks: user.yml
  loop: "{{ counterchain_users }}"
  loop_control:
    loop_var: account

- name: Give the shared directory to its group
  ansible.builtin.file:
    path: "{{ counterchain_share }}"
    state: directory
    group: counterchain-share
    mode: "2770"
  when: counterchain_share | length > 0
