---
- name: Take the next batch, unless the update has stopped a worker
  ansible.builtin.include_tasks: update.yml
  when: inventory_hostname in batch and not counterchain_harmed_hosts
