---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_securitygroup
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: HTTPS from anywhere and SSH from the office
      azure_rm_securitygroup:
        resource_group: demo
        name: web
        rules:
          - {name: https, priority: 100, protocol: Tcp, destination_port_range: [80, 443]}
          - {name: ssh, priority: 110, protocol: Tcp, destination_port_range: 22, source_address_prefix: 203.0.113.0/24}

    - name: Change the sources of one rule, and keep its other settings
      azure_rm_securitygroup:
        resource_group: demo
        name: web
        rules:
          - {name: ssh, source_address_prefix: [203.0.113.0/24, 198.51.100.7]}

    - name: Remove one rule
      azure_rm_securitygroup:
        resource_group: demo
        name: web
        rules:
          - {name: ssh, state: absent}
