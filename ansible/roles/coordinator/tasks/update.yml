---
- name: Update the coordinator
  counterchain_install:
    package: "{{ counterchain_pending_package }}"
  register: counterchain_update
