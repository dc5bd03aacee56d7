---
# Requires a network with two subnets, a security group for the outer one, and a public IP prefix. The inner
# address is fixed, so that route tables can name it as their next hop. seeds/appliance.yml creates these in the
# simulator.
- name: Create a network appliance with two NICs
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ssh_key: "{{ lookup('ansible.builtin.file', '~/.ssh/id_ed25519.pub') }}"
  tasks:
    - name: Create the router in the outer and inner subnets
      azure_rm_vm:
        resource_group: hub
        name: router
        vm_size: Standard_D2s_v5
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"
        network_interfaces:
          - name: router-outside
            primary: true
            virtual_network: hub
            subnet: outside
            security_group: outside
            enable_ip_forwarding: true
            enable_accelerated_networking: true
            public_ip:
              prefix: egress
          - name: router-inside
            virtual_network: hub
            subnet: inside
            private_ip_address: 10.2.1.10
            enable_ip_forwarding: true
            enable_accelerated_networking: true
      register: router

    - name: Print its public address
      ansible.builtin.debug:
        var: router.state.public_ip_address
