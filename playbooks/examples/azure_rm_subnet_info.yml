---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_subnet_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Read the subnets of a network
      azure_rm_subnet_info:
        resource_group: demo
        virtual_network_name: apps
