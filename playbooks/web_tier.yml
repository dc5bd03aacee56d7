---
# Requires the network, a security group that allows inbound web traffic, and a load balancer whose outbound rule
# sends its pool's traffic out through a public IP prefix. The VMs have no public address of their own, so that
# prefix is all that a partner has to allow. seeds/web_tier.yml creates these in the simulator.
- name: Create a web tier behind a load balancer, with known outbound addresses
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ssh_key: "{{ lookup('ansible.builtin.file', '~/.ssh/id_ed25519.pub') }}"
  tasks:
    - name: Create one web server for each zone in the backend pool
      azure_rm_vm:
        resource_group: shop
        vm_size: Standard_D2s_v5
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"
        custom_data: |
          #cloud-config
          packages: [nginx]
        network_interfaces:
          - virtual_network: shop
            subnet: web
            security_group: web
            load_balancer_backend_address_pools: [shop/web]
            public_ip: false
        tags:
          role: web
        vms:
          - {name: web1, zones: [1]}
          - {name: web2, zones: [2]}
          - {name: web3, zones: [3]}
