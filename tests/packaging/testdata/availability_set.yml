---
- hosts: localhost
  gather_facts: false
  tasks:
    - name: A module that has the name of a Python module
      azure_rm_availabilityset:
        resource_group: demo
        name: web
