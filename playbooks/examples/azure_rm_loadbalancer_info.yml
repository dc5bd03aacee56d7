---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_loadbalancer_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Read the load balancers of a group
      azure_rm_loadbalancer_info:
        resource_group: demo
