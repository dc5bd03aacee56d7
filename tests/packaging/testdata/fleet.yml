---
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop two VMs
      azure_rm_vm:
        resource_group: demo
        started: false
        vms: [{name: web1}, {name: web2}]
