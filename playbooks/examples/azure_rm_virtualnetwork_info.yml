---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_virtualnetwork_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Read a group's networks, and how full each subnet is
      azure_rm_virtualnetwork_info:
        resource_group: demo
        list_usage: true
