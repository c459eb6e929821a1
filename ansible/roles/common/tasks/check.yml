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
    msg: "{{ problem }}"
  any_errors_fatal: true
  when: problem | length > 0
  vars:
    strangers: "{{ counterchain_users | reject('in', counterchain_host.homes) }}"
    problem: >-
      {% if counterchain_is_coordinator and (counterchain_users is string or not counterchain_users) -%}
      Set counterchain_users to a list of the accounts on this host that may use the workers.
      {%- elif counterchain_is_coordinator and strangers -%}
      counterchain_users lists {{ strangers | join(', ') }}, but this host has no such account.
      {%- elif groups.counterchain_coordinators is not subset(ansible_play_hosts_all) and counterchain_is_worker -%}
      The workers need every coordinator's keys. Include counterchain_coordinators in --limit.
      {%- elif counterchain_share and counterchain_share is not match('/[^"\\\\\n]*$') -%}
      counterchain_share must be an absolute path, with no double quote, backslash or line break.
      {%- else -%}
      {{ counterchain_share_trial.msg | default('') }}
      {%- endif %}
