---
- name: Remove Counterchain
  hosts: counterchain_coordinators:counterchain_workers
  gather_facts: false
  become: true
  tasks:
    - name: Remove the worker
      ansible.builtin.import_role:
        name: worker
        tasks_from: remove
      when: counterchain_is_worker

    - name: Remove the users' network keys, and give the share back
      ansible.builtin.import_role:
        name: coordinator
        tasks_from: remove
      when: counterchain_is_coordinator

    - name: Remove the package
      ansible.builtin.import_role:
        name: common
        tasks_from: remove
