---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_networkinterface
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A network for the NIC
      azure_rm_virtualnetwork:
        resource_group: demo
        name: shop
        address_prefixes: [10.20.0.0/16]

    - name: Its subnet
      azure_rm_subnet:
        resource_group: demo
        virtual_network_name: shop
        name: web
        address_prefix: 10.20.1.0/24

    - name: A NIC with a static address, a public IP and HTTPS open
      azure_rm_networkinterface:
        resource_group: demo
        name: shop-nic
        virtual_network: shop
        subnet: web
        open_ports: [443]
        ip_configurations:
          - name: main
            private_ip_address: 10.20.1.10
            public_ip_address_name: shop-ip

    - name: Add a second address, and keep every other setting
      azure_rm_networkinterface:
        resource_group: demo
        name: shop-nic
        ip_configurations:
          - name: extra

    - name: Remove it again
      azure_rm_networkinterface:
        resource_group: demo
        name: shop-nic
        ip_configurations:
          - {name: extra, state: absent}
