---
# One coordinator and eight workers. roles/*/defaults/main.yml explain every setting.
all:
  vars:
    # An account that SSH lets in and that may use sudo. If sudo asks for a password, pass -K.
    ansible_user: admin
    # counterchain_package: /path/to/prebuilt.deb
    # counterchain_share: /mnt/shared/counterchain
  children:
    counterchain_coordinators:
      hosts:
        coordinator.example.org:
      vars:
        counterchain_users: [alice, bob]
    counterchain_workers:
      hosts:
        node[1:8].example.org:
