---
# Running jobs go on, because the restarted workers rejoin them. A batch that fails as a whole
# stops the upgrade before it reaches the next.
- name: Deploy to a quarter of the workers at a time
  ansible.builtin.import_playbook: deploy.yml
  vars:
    counterchain_batch: 25%
