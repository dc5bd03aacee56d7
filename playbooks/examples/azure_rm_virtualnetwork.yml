---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_virtualnetwork
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A network with its own DNS servers
      azure_rm_virtualnetwork:
        resource_group: demo
        name: hub
        address_prefixes_cidr: [10.8.0.0/16]
        dns_servers: [10.8.0.4, 10.8.0.5]

    - name: Add an address range and retain the others
      azure_rm_virtualnetwork:
        resource_group: demo
        name: hub
        address_prefixes_cidr: [10.9.0.0/16]
