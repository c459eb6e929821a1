---
# Running jobs go on, because the restarted workers rejoin them, unless the protocol changes.
- name: Deploy to a quarter of the workers at a time
  ansible.builtin.import_playbook: deploy.yml
  vars:
    counterchain_batch: 25%
