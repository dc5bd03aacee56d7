---
# Replaces an SSH key on running Linux VMs through the VM agent, so it also works when the old private key is lost.
# The user's other keys are retained. Azure's own record of the VM keeps the key that it was created with.
#
#   ansible-playbook playbooks/rotate_ssh_key.yml -e '{"vms": ["web1", "web2"]}' \
#     -e "old_key='$(cat old.pub)' new_key='$(cat new.pub)'"
- name: Rotate an SSH key
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    resource_group: demo
    admin_username: azureuser
    public_key_pattern: '^(ssh|ecdsa|sk)-\S+ AAAA[A-Za-z0-9+/]{40,}=*( .*)?$'
  tasks:
    - name: Assert that each key is one line of a .pub file
      ansible.builtin.assert:
        that:
          - old_key | trim is match(public_key_pattern)
          - new_key | trim is match(public_key_pattern)
        quiet: true

    - name: Add the new key and remove the old one
      azure_rm_vm_command:
        resource_group: "{{ resource_group }}"
        vms: "{{ vms }}"
        parameters:
          KEY_USER: "{{ admin_username }}"
          NEW_KEY: "{{ new_key | trim }}"
          NEW_DATA: "{{ new_key.split()[1] }}"
          OLD_DATA: "{{ old_key.split()[1] }}"
        script: |
          runuser -u "$KEY_USER" -- sh -eu <<'END'
          umask 077
          mkdir -p "$HOME/.ssh"
          cd "$HOME/.ssh"
          touch authorized_keys
          awk '
            index($0, ENVIRON["NEW_DATA"]) && !/^[ \t]*#/ { found = 1; print; next }
            !index($0, ENVIRON["OLD_DATA"]) { print }
            END { if (!found) print ENVIRON["NEW_KEY"] }
          ' authorized_keys >authorized_keys.new
          if cmp -s authorized_keys authorized_keys.new; then
            rm authorized_keys.new
          else
            mv authorized_keys.new authorized_keys
            echo rotated
          fi
          END
      register: rotation
      changed_when: ansible_check_mode or rotation.vms | default([]) | selectattr('stdout', 'eq', 'rotated') | list | length > 0
