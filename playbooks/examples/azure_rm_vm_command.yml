---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_vm_command
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Two VMs without a public address
      azure_rm_vm:
        resource_group: demo
        vms: [app1, app2]
        vm_size: Standard_B2s_v2
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys: [{key_data: "{{ ssh_key }}"}]
        public_ip_allocation_method: Disabled

    - name: Read the free disk space
      azure_rm_vm_command:
        resource_group: demo
        name: app1
        script: df -h /
      register: disk_space
      changed_when: false

    - name: Restart a service, one VM at a time
      azure_rm_vm_command:
        resource_group: demo
        vms: [app1, app2]
        max_parallel: 1
        script: systemctl restart "$SERVICE"
        parameters: {SERVICE: nginx}
        script_timeout: 120
