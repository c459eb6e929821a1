---
- name: Build a package for each release and architecture
  hosts: counterchain_coordinators:counterchain_workers
  gather_facts: false
  become: true
  tasks:
    - name: Build from the checkout
      ansible.builtin.import_role:
        name: common
        tasks_from: build
      when: not counterchain_package

- name: Set up the coordinators
  hosts: counterchain_coordinators
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles: [common, coordinator]

- name: Set up the workers
  hosts: counterchain_workers
  gather_facts: false
  become: true
  serial: "{{ counterchain_batch | default('100%') }}"
  roles: [common, worker]

- name: Connect the coordinators to the workers
  hosts: counterchain_coordinators
  gather_facts: false
  become: true
  tasks:
    - name: Write the cluster file and try it
      ansible.builtin.import_role:
        name: coordinator
        tasks_from: connect
