---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_loadbalancer
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: The network of the load balancer
      azure_rm_virtualnetwork:
        resource_group: demo
        name: services
        address_prefixes_cidr: [10.5.0.0/16]

    - name: Its subnet
      azure_rm_subnet:
        resource_group: demo
        virtual_network_name: services
        name: api
        address_prefix_cidr: 10.5.0.0/24

    - name: An internal load balancer with a fixed address
      azure_rm_loadbalancer:
        resource_group: demo
        name: api
        frontend_ip_configurations:
          - name: inbound
            subnet: services/api
            private_ip_address: 10.5.0.10
        backend_address_pools:
          - name: api
        probes:
          - name: health
            protocol: Http
            port: 8080
            request_path: /health
        load_balancing_rules:
          - name: http
            frontend_ip_configuration: inbound
            backend_address_pool: api
            probe: health
            frontend_port: 80
            backend_port: 8080

    - name: Remove one rule and retain everything else
      azure_rm_loadbalancer:
        resource_group: demo
        name: api
        load_balancing_rules:
          - name: legacy
            state: absent
