---
# A prebuilt .deb, or the portable .tar.gz, on the machine that runs Ansible. Empty builds a .deb
# from the checkout.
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
# Lets the playbook close a directory that holds files, or is open to everyone, to all but that group.
counterchain_share_take_over: false
