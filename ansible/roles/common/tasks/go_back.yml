---
- name: Go back to the package and the service that the host had
  counterchain_install:
    package: "{{ counterchain_update.previous_package }}"
    unit: "{{ counterchain_update.previous_unit }}"

- name: Note that it has gone back
  ansible.builtin.set_fact:
    counterchain_went_back: true
