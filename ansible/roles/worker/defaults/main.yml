---
# The name or address by which coordinators reach this worker.
counterchain_address: "{{ ansible_host | default(inventory_hostname) }}"
counterchain_port: 7700
counterchain_listen: "{{ '::' if ':' in counterchain_address else '0.0.0.0' }}"
# 0 uses every core.
counterchain_threads: 0
