---
- name: Read the settings
  ansible.builtin.set_fact:
    counterchain_words: >-
      {{ counterchain_experiment.split() if counterchain_experiment is string
         else counterchain_experiment | map('string') | list }}
    # Modules would take a relative path from the playbook's folder.
    counterchain_fetched: "{{ counterchain_results | expanduser | realpath }}"

- name: Check that it is an experiment
  ansible.builtin.assert:
    that: counterchain_words[:1] in [['reproduce'], ['sweep']]
    fail_msg: Start counterchain_experiment with `reproduce` or `sweep`.
    quiet: true

- name: Make a place for the results on this machine
  delegate_to: localhost
  become: false
  block:
    - name: Make their directory
      ansible.builtin.file:
        path: "{{ counterchain_fetched }}"
        state: directory
        mode: u+rwx

    - name: Look for earlier results
      ansible.builtin.find:
        paths: ["{{ counterchain_fetched }}"]
        file_type: any
      register: counterchain_earlier

    - name: Keep earlier results
      ansible.builtin.assert:
        that: counterchain_earlier.matched == 0
        fail_msg: "{{ counterchain_fetched }} is not empty. Name another directory in counterchain_results."
        quiet: true

- name: Make a place for them on the coordinator
  ansible.builtin.tempfile:
    state: directory
    path: /var/tmp
    prefix: counterchain-results.
  become: true
  become_user: "{{ counterchain_experiment_user }}"
  register: counterchain_folder

# In the background, so that it outlives an SSH connection. Ansible could do that as an ordinary
# user only with setfacl.
- name: Run the experiment in {{ counterchain_folder.path }}
  ansible.builtin.command:
    argv: >-
      {{ ['runuser', '-u', counterchain_experiment_user, '--', 'counterchain']
         + counterchain_words + ['--cluster', '/etc/counterchain/cluster', '-o', counterchain_folder.path] }}
    chdir: "{{ counterchain_folder.path }}"
  async: "{{ (counterchain_experiment_hours | float * 3600) | int }}"
  poll: 5
  register: counterchain_run
  changed_when: true
  failed_when: false

# Also after a failure, since the rows of an interrupted run are good.
- name: Fetch the results
  become: true
  become_user: "{{ counterchain_experiment_user }}"
  block:
    - name: List the files
      ansible.builtin.find:
        paths: ["{{ counterchain_folder.path }}"]
        recurse: true
      register: counterchain_files

    - name: Copy them to {{ counterchain_fetched }}
      ansible.builtin.fetch:
        src: "{{ counterchain_folder.path }}/{{ item }}"
        dest: "{{ counterchain_fetched }}/{{ item }}"
        flat: true
      loop: "{{ counterchain_files.files | map(attribute='path') | map('relpath', counterchain_folder.path) }}"

    - name: Remove them from the coordinator
      ansible.builtin.file:
        path: "{{ counterchain_folder.path }}"
        state: absent

- name: Show what it printed
  ansible.builtin.debug:
    msg: "{{ counterchain_run.stdout | default('') }}\n{{ counterchain_run.stderr | default(counterchain_run.msg) }}"
  failed_when: counterchain_run.rc | default(1) != 0
