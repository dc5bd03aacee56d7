---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_vm
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMjA+Vfk67Yl20eYbKhvkX73UHkJTxK/avFq81Wzn/yX
    windows_password: "{{ lookup('ansible.builtin.password', '/dev/null') }}aZ3!"
  tasks:
    - name: Create a Linux VM with its NIC, public IP and security group
      azure_rm_vm:
        resource_group: demo
        name: web1
        vm_size: Standard_B2s_v2
        image:
          publisher: Canonical
          offer: ubuntu-24_04-lts
          sku: server
          version: latest
        admin_username: azureuser
        ssh_public_keys:
          - path: /home/azureuser/.ssh/authorized_keys
            key_data: "{{ public_key }}"
        open_ports: [22, 443]
        allowed_sources: [203.0.113.0/24]
        tags:
          env: staging
      register: web

    - name: Show its address
      ansible.builtin.debug:
        var: web.state.public_ip_address

    - name: Resize it, add a data disk and change a tag; what the task leaves out stays as it is
      azure_rm_vm:
        resource_group: demo
        name: web1
        vm_size: Standard_B4s_v2
        data_disks:
          - lun: 0
            disk_size_gb: 128
            managed_disk_type: Premium_LRS
            delete_option: Delete
        tags:
          env: production

    - name: Deallocate it, which ends the charge for compute
      azure_rm_vm:
        resource_group: demo
        name: web1
        allocated: false

    - name: Start it again
      azure_rm_vm:
        resource_group: demo
        name: web1
        started: true

    - name: Create a Windows VM without a public address
      azure_rm_vm:
        resource_group: demo
        name: win1
        os_type: Windows
        vm_size: Standard_D2s_v5
        image:
          publisher: MicrosoftWindowsServer
          offer: WindowsServer
          sku: 2022-datacenter-azure-edition
          version: latest
        admin_username: azureuser
        admin_password: "{{ windows_password }}"
        public_ip_allocation_method: Disabled
        open_ports: [3389]

    - name: Create a fleet in one task; each entry overrides the task's options
      azure_rm_vm:
        resource_group: demo
        vm_size: Standard_B2s_v2
        image:
          publisher: Canonical
          offer: ubuntu-24_04-lts
          sku: server
          version: latest
        admin_username: azureuser
        ssh_public_keys:
          - path: /home/azureuser/.ssh/authorized_keys
            key_data: "{{ public_key }}"
        public_ip_allocation_method: Disabled
        tags:
          role: worker
        vms:
          - name: worker1
          - name: worker2
          - name: worker3
            vm_size: Standard_B4s_v2

    - name: Delete a VM with its OS disk and the network parts that were made for it
      azure_rm_vm:
        resource_group: demo
        name: win1
        state: absent
