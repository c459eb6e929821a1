---
# A prebuilt .deb on the machine that runs Ansible. Empty builds one from the checkout.
counterchain_package: ""
counterchain_source: "{{ playbook_dir | dirname }}"
# Where built packages are kept, on the machine that runs Ansible.
counterchain_package_cache: "{{ counterchain_source }}/.cache/packages"
# For scripts/package.sh on the host that builds.
counterchain_build_environment: {}

# This host's mount of a directory that all hosts share, for --shared. Empty shares nothing.
counterchain_share: ""
# Shared file systems go by number, so the group that may use it has the same one on every host.
counterchain_share_gid: 7700
