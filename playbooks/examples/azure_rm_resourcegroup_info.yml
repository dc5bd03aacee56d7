---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_resourcegroup_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Read one group and its resources
      azure_rm_resourcegroup_info:
        name: demo
        list_resources: true

    - name: Find groups by tag
      azure_rm_resourcegroup_info:
        tags:
          - env:prod
