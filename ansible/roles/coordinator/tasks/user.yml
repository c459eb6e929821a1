---
- name: Look up {{ account }}
  ansible.builtin.getent:
    database: passwd
    key: "{{ account }}"

# gpasswd, unlike usermod, also takes an account from a directory service.
- name: Open the shared directory to {{ account }}
  ansible.builtin.shell: |
    case " $(id -Gn {{ account | quote }}) " in
      *" counterchain-share "*) ;;
      *) gpasswd --add {{ account | quote }} counterchain-share ;;
    esac
  register: counterchain_membership
  changed_when: counterchain_membership.stdout | length > 0
  when: counterchain_share | length > 0

# Root could be led astray by a link in a user's home, or be kept out of one on NFS.
- name: Work as {{ account }}
  become: true
  become_user: "{{ account }}"
  vars:
    folder: "{{ ansible_facts.getent_passwd[account][4] }}/.config/counterchain"
  block:
    - name: Make the settings folder of {{ account }}
      ansible.builtin.file:
        path: "{{ folder }}"
        state: directory
        mode: "0700"

    - name: Make the network key of {{ account }}
      ansible.builtin.command:
        argv: [counterchain, keygen, --node, -o, "{{ folder }}/node.key"]
        creates: "{{ folder }}/node.key"
      # Coordinators may share their homes.
      throttle: 1

    - name: Name that key in the settings of {{ account }}
      ansible.builtin.lineinfile:
        path: "{{ folder }}/config"
        regexp: ^\s*node-key\s*=
        line: node-key = {{ folder }}/node.key
        create: true
        mode: "0600"

    - name: Read the public key of {{ account }}
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('ansible.builtin.file', 'checked_key.sh') }}", checked_key, "{{ folder }}/node.key.pub"]
      register: counterchain_public_key
      changed_when: false

# A worker rejects a whole allow-list for one damaged key, which would keep revoked users in it. So
# that user is left out, and the closing check fails with their name.
- name: Note the public key of {{ account }}
  ansible.builtin.set_fact:
    counterchain_user_keys: "{{ counterchain_user_keys | combine({account: counterchain_public_key.stdout}) }}"
  when: counterchain_public_key.stdout | length > 0
