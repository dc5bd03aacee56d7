---
- hosts: "{{ target | default('localhost') }}"
  gather_facts: false
  tasks:
    - name: List VMs
      azure_rm_vm_info:
        resource_group: demo
