---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_availabilityset
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: An availability set for VMs with managed disks
      azure_rm_availabilityset:
        resource_group: demo
        name: web
        platform_fault_domain_count: 2
