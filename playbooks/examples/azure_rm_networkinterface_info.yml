---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_networkinterface_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: List the NICs of a resource group
      azure_rm_networkinterface_info:
        resource_group: demo
