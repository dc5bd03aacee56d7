---
# Creates a three-tier system in an empty subscription, through the collection; three_tier_delete.yml deletes it.
# No VM has a public address. Requests arrive through the load balancer, and all outbound traffic leaves through one
# public IP prefix, which is all that a partner has to allow.
- name: Create a three-tier system
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    group: shop
    location: eastus
    size: Standard_B2ls_v2
    ssh_key: "{{ lookup('ansible.builtin.file', '~/.ssh/id_ed25519.pub') }}"
    # Each tier allows traffic only from the preceding tier.
    tiers:
      - {name: web, range: 10.1.1.0/24, port: 80, source: Internet}
      - {name: app, range: 10.1.2.0/24, port: 8080, source: 10.1.1.0/24}
      - {name: data, range: 10.1.3.0/24, port: 5432, source: 10.1.2.0/24}
    servers:
      - {name: web1, tier: web}
      - {name: app1, tier: app}
      - {name: app2, tier: app}
      - {name: db1, tier: data}
    standby_servers: [app2]
    outbound_frontend: {name: outbound, public_ip_prefix: outbound}
  tasks:
    - name: Create the resource group
      azure_go.compute.azure_rm_resourcegroup:
        name: "{{ group }}"
        location: "{{ location }}"

    - name: Create the network
      azure_go.compute.azure_rm_virtualnetwork:
        resource_group: "{{ group }}"
        name: shop
        address_prefixes_cidr: [10.1.0.0/16]

    - name: Create the security groups of each tier
      azure_go.compute.azure_rm_securitygroup:
        resource_group: "{{ group }}"
        name: "{{ item.name }}"
        rules:
          - name: service
            priority: 100
            protocol: Tcp
            source_address_prefix: "{{ item.source }}"
            destination_port_range: "{{ item.port }}"
          - name: other_tiers
            priority: 4000
            access: Deny
            source_address_prefix: 10.1.0.0/16
      loop: "{{ tiers }}"

    - name: Create the subnet of each tier
      azure_go.compute.azure_rm_subnet:
        resource_group: "{{ group }}"
        virtual_network_name: shop
        name: "{{ item.name }}"
        address_prefix_cidr: "{{ item.range }}"
        security_group: "{{ item.name }}"
      loop: "{{ tiers }}"

    - name: Create the inbound address
      azure_go.compute.azure_rm_publicipaddress:
        resource_group: "{{ group }}"
        name: inbound
        sku: Standard
        allocation_method: Static

    - name: Create the outbound addresses
      azure_go.compute.azure_rm_publicipprefix:
        resource_group: "{{ group }}"
        name: outbound
        prefix_length: 31
        sku: {name: Standard, tier: Regional}

    - name: Create the load balancer
      azure_go.compute.azure_rm_loadbalancer:
        resource_group: "{{ group }}"
        name: shop
        sku: Standard
        frontend_ip_configurations:
          - {name: inbound, public_ip_address: inbound}
          - "{{ outbound_frontend }}"
        backend_address_pools:
          - name: web
          - name: all
        probes:
          - {name: http, protocol: Http, port: 80, request_path: /}
        load_balancing_rules:
          - name: http
            frontend_ip_configuration: inbound
            backend_address_pool: web
            probe: http
            frontend_port: 80
            backend_port: 80
            disable_outbound_snat: true
        outbound_rules:
          - name: outbound
            frontend_ip_configurations: [outbound]
            backend_address_pool: all
            protocol: All
      register: balancer

    - name: Create the availability set of each tier
      azure_go.compute.azure_rm_availabilityset:
        resource_group: "{{ group }}"
        name: "{{ item.name }}"
        sku: Aligned
        platform_fault_domain_count: 2
      loop: "{{ tiers }}"

    - name: Create the NIC of each server
      azure_go.compute.azure_rm_networkinterface:
        resource_group: "{{ group }}"
        name: "{{ item.name }}"
        virtual_network: shop
        subnet_name: "{{ item.tier }}"
        create_with_security_group: false
        ip_configurations:
          - name: default
            primary: true
            load_balancer_backend_address_pools: >-
              {{ balancer.state.backend_address_pools | selectattr('name', 'in', [item.tier, 'all'])
                 | map(attribute='id') | list }}
      loop: "{{ servers }}"

    - name: Create the servers
      azure_go.compute.azure_rm_vm:
        resource_group: "{{ group }}"
        name: "{{ item.name }}"
        vm_size: "{{ size }}"
        image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}
        managed_disk_type: StandardSSD_LRS
        admin_username: azureuser
        ssh_password_enabled: false
        ssh_public_keys:
          - path: /home/azureuser/.ssh/authorized_keys
            key_data: "{{ ssh_key }}"
        availability_set: "{{ item.tier }}"
        network_interface_names: ["{{ item.name }}"]
        tags:
          tier: "{{ item.tier }}"
      loop: "{{ servers }}"

    - name: Create the database's disk
      azure_go.compute.azure_rm_manageddisk:
        resource_group: "{{ group }}"
        name: db1-data
        storage_account_type: StandardSSD_LRS
        disk_size_gb: 32
        managed_by: db1
        attach_caching: read_only

    - name: Install the web server's software
      azure_go.compute.azure_rm_virtualmachineextension:
        resource_group: "{{ group }}"
        virtual_machine_name: web1
        name: setup
        publisher: Microsoft.Azure.Extensions
        virtual_machine_extension_type: CustomScript
        type_handler_version: "2.1"
        settings:
          commandToExecute: apt-get update && apt-get install -y nginx

    - name: Stop the standby servers
      azure_go.compute.azure_rm_vm:
        resource_group: "{{ group }}"
        name: "{{ item }}"
        started: false
      loop: "{{ standby_servers }}"
