---
- name: Update and start {{ batch | join(', ') }}
  counterchain_install:
    package: "{{ counterchain_pending_package }}"
    unit: "{{ lookup('ansible.builtin.template', 'counterchain-worker.service.j2') }}"
    restart: "{{ not (counterchain_host.has_worker_key and counterchain_host.program_runs) }}"
  register: counterchain_update

- name: Note the worker's line of the cluster file
  ansible.builtin.set_fact:
    counterchain_cluster_line: >-
      {{ counterchain_address | regex_replace('^(.*:.*)$', '[\1]') }}:{{ counterchain_port }}
      {{ counterchain_unmade_key if counterchain_worker_key is skipped
         else counterchain_worker_key.content | b64decode | regex_search('counterchain-node-public-[0-9a-f]+') }}
