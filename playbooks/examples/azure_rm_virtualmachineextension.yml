---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_virtualmachineextension
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A VM for the extensions
      azure_rm_vm:
        resource_group: demo
        name: app1
        vm_size: Standard_B2s_v2
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys: [{key_data: "{{ ssh_key }}"}]

    - name: Run a setup command once, and again when it changes
      azure_rm_virtualmachineextension:
        resource_group: demo
        virtual_machine_name: app1
        name: setup
        publisher: Microsoft.Azure.Extensions
        virtual_machine_extension_type: CustomScript
        type_handler_version: "2.1"
        protected_settings:
          commandToExecute: apt-get update && apt-get install -y nginx

    - name: List the extensions of a VM
      azure_rm_virtualmachineextension_info:
        resource_group: demo
        virtual_machine_name: app1

    - name: Remove the extension
      azure_rm_virtualmachineextension:
        resource_group: demo
        virtual_machine_name: app1
        name: setup
        state: absent
