---
# The name or address by which coordinators reach this worker.
counterchain_address: "{{ ansible_host | default(inventory_hostname) }}"
counterchain_port: 7700
# `*` is every IPv4 and IPv6 address.
counterchain_listen: "{{ '::' if ':' in counterchain_address else '*' }}"
# 0 uses every core, within any CPU quota.
counterchain_threads: 0
# Absolute paths of ciphers' plug-ins that are on the worker already, outside /home and /tmp, and
# that its user can read. A .c file needs a C compiler there. After changing one, restart the worker.
counterchain_plugins: []
