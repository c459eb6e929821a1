---
- name: Start the list of the users' keys
  ansible.builtin.set_fact:
    counterchain_user_keys: {}

- name: Set up each user
  ansible.builtin.include_tasks: user.yml
  loop: "{{ counterchain_users }}"
  loop_control:
    loop_var: account

- name: Open the shared directory to the users
  counterchain_share:
    path: "{{ counterchain_share }}"
    gid: "{{ counterchain_share_gid }}"
    members: "{{ counterchain_users }}"
    take_over: "{{ counterchain_share_take_over }}"
  # Only the first coordinator may record how the directory was found.
  throttle: 1
  when: counterchain_share | length > 0

# The apt module cannot tell, under --check, what a host with no package lists would install.
- name: Install gnuplot, which draws the plots of reports  # noqa: command-instead-of-module
  ansible.builtin.shell:
    cmd: apt-get update && apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=120 gnuplot-nox
    creates: /usr/bin/gnuplot
  environment:
    DEBIAN_FRONTEND: noninteractive
  when: counterchain_package_kind == 'deb' and not counterchain_host.has_gnuplot
