---
# `make testacc` runs this, and sets the variables group, ssh_key, small_size and large_size.
- name: Acceptance of NICs that the task describes
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Create a VM with a fixed address and a DNS label
      azure_rm_vm: &router
        resource_group: "{{ group }}"
        name: router
        vm_size: "{{ small_size }}"
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"
        open_ports: []
        network_interfaces:
          - private_ip_address: 10.0.0.100
            enable_ip_forwarding: true
            public_ip:
              domain_name: "{{ group }}"
      register: created

    - name: Create it again
      azure_rm_vm: *router
      register: rerun

    - name: It has that address and label
      ansible.builtin.assert:
        that:
          - created is changed and rerun is not changed
          - rerun.state.private_ip_address == '10.0.0.100'
          - rerun.state.fqdn.startswith(group ~ '.')

    - name: Add a second address and a second NIC
      azure_rm_vm: &two_nics
        resource_group: "{{ group }}"
        name: router
        allow_deallocate: true
        network_interfaces:
          - name: router01
            dns_servers: [10.0.0.53]
            ip_configurations:
              - {name: second, private_ip_address: 10.0.0.101}
          - name: router-inside
            private_ip_address: 10.0.0.102
      register: added

    - name: Add them again
      azure_rm_vm: *two_nics
      register: rerun

    - name: The first NIC preserves the settings that the task omits
      ansible.builtin.assert:
        that:
          - added is changed and rerun is not changed and rerun.state.power_state == 'running'
          - rerun.state.network_interfaces | map(attribute='private_ip_address') | list == ['10.0.0.100', '10.0.0.102']
          - rerun.state.network_interfaces[0].ip_configurations[1].private_ip_address == '10.0.0.101'
          - rerun.state.fqdn == created.state.fqdn

    - name: Delete it
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: router
        state: absent
      register: deleted

    - name: No resource is retained
      ansible.builtin.assert:
        that: deleted is changed and deleted.kept == []
