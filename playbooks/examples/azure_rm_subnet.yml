---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_subnet
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: The network of the subnets
      azure_rm_virtualnetwork:
        resource_group: demo
        name: apps
        address_prefixes_cidr: [10.4.0.0/16]

    - name: A subnet with a service endpoint
      azure_rm_subnet:
        resource_group: demo
        virtual_network_name: apps
        name: data
        address_prefix_cidr: 10.4.0.0/24
        service_endpoints:
          - service: Microsoft.Storage

    - name: A subnet that is delegated to App Service
      azure_rm_subnet:
        resource_group: demo
        virtual_network_name: apps
        name: sites
        address_prefix_cidr: 10.4.1.0/24
        delegations:
          - name: sites
            serviceName: Microsoft.Web/serverFarms
