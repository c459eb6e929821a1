---
# One play, because Ansible ends the whole run when all the hosts of a play, or of a `serial` batch,
# have failed.
- name: Deploy Counterchain
  hosts: counterchain_coordinators:counterchain_workers
  gather_facts: false
  become: true
  tasks:
    - name: Check the hosts and the settings before anything changes
      ansible.builtin.import_role:
        name: common
        tasks_from: check

    - name: Build a package for each release and architecture
      ansible.builtin.include_role:
        name: common
        tasks_from: build
      when: not counterchain_package

    - name: Bring the package and the share
      ansible.builtin.import_role:
        name: common

    - name: Set up the coordinators
      ansible.builtin.import_role:
        name: coordinator
      when: counterchain_is_coordinator

    - name: Set up the workers
      ansible.builtin.import_role:
        name: worker
      when: counterchain_is_worker

    - name: Update the workers, a batch at a time
      ansible.builtin.include_role:
        name: worker
        tasks_from: batch
      loop: "{{ counterchain_live_workers | counterchain_batches(counterchain_batch | default('100%')) }}"
      loop_control:
        loop_var: batch

    # Last, so that they never get a package that the workers could not run.
    - name: Update the coordinators
      ansible.builtin.include_role:
        name: coordinator
        tasks_from: update
      when: counterchain_is_coordinator and not counterchain_is_worker and counterchain_package_is_proven

    # The two packages may speak different protocols, so the cluster is not left with both.
    - name: Take the updated hosts back, a batch at a time, if the update has stopped
      ansible.builtin.include_role:
        name: common
        tasks_from: go_back
      loop: "{{ ansible_play_hosts | counterchain_batches(counterchain_batch | default('100%')) }}"
      loop_control:
        loop_var: batch
      when:
        - inventory_hostname in batch
        - counterchain_update.previous_package is defined
        - counterchain_harmed_hosts | length > 0

    - name: Connect the coordinators to the workers
      ansible.builtin.import_role:
        name: coordinator
        tasks_from: connect
      when: counterchain_is_coordinator

    - name: Name the hosts that were missed
      ansible.builtin.import_role:
        name: common
        tasks_from: report
