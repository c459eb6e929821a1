---
- name: Look at the host
  counterchain_survey:
    users: "{{ counterchain_users if counterchain_is_coordinator else [] }}"
  register: counterchain_host

- name: Check that the host can install the package
  ansible.builtin.fail:
    msg: This host has no apt. Set counterchain_package to the tarball of `scripts/package.sh --portable`.
  when: counterchain_package_kind == 'deb' and not counterchain_host.has_apt

- name: Ask whether the shared directory may be used
  counterchain_share:
    path: "{{ counterchain_share }}"
    gid: "{{ counterchain_share_gid }}"
    take_over: "{{ counterchain_share_take_over }}"
  check_mode: true
  diff: false
  register: counterchain_share_trial
  changed_when: false
  failed_when: false
  when: counterchain_is_coordinator and counterchain_share | length > 0

- name: Stop if a setting is wrong
  ansible.builtin.fail:
    msg: "{{ lookup('ansible.builtin.template', 'wrong_settings.j2') }}"
  any_errors_fatal: true
  when: lookup('ansible.builtin.template', 'wrong_settings.j2') | default('', true) | trim | length > 0
