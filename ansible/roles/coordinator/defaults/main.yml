---
# The existing accounts on this host that may use the workers. Each gets a network key of its own.
counterchain_users: []

# What follows `counterchain` in experiment.yml's command, as words or a list, without -o and --cluster.
counterchain_experiment: reproduce counter-chain
counterchain_experiment_user: "{{ counterchain_users | first }}"
counterchain_experiment_hours: 12
# A new or empty directory on the machine that runs Ansible.
counterchain_results: results
