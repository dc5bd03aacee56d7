---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_manageddisk
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A VM for the disk
      azure_rm_vm:
        resource_group: demo
        name: db1
        vm_size: Standard_B2s_v2
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"

    - name: An empty disk, attached to the VM at the lowest free LUN
      azure_rm_manageddisk:
        resource_group: demo
        name: db1-data
        disk_size_gb: 128
        storage_account_type: StandardSSD_LRS
        managed_by: db1

    - name: Grow it and convert it, which deallocates the VM and starts it again
      azure_rm_manageddisk:
        resource_group: demo
        name: db1-data
        disk_size_gb: 256
        storage_account_type: Premium_LRS
        allow_deallocate: true

    - name: List the disks of the VM
      azure_rm_manageddisk_info:
        resource_group: demo
        managed_by: db1

    - name: Detach the disk and delete it
      azure_rm_manageddisk:
        resource_group: demo
        name: db1-data
        managed_by: ""
        state: absent
