---
- name: Run an experiment on the deployed cluster, and fetch its results
  hosts: counterchain_coordinators[0]
  gather_facts: false
  become: true
  tasks:
    - name: Run it on the first coordinator
      ansible.builtin.import_role:
        name: coordinator
        tasks_from: experiment
