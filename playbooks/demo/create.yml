---
- name: Create a VM
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Create the web server
      azure_rm_vm:
        resource_group: demo
        name: web1
        vm_size: Standard_B2s_v2
        image:
          publisher: Canonical
          offer: ubuntu-24_04-lts
          sku: server
          version: latest
        admin_username: azureuser
        ssh_public_keys:
          - path: /home/azureuser/.ssh/authorized_keys
            key_data: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMjA+Vfk67Yl20eYbKhvkX73UHkJTxK/avFq81Wzn/yX
        open_ports: [22, 443]
        tags:
          env: staging
      register: vm

    - name: Print the actions
      ansible.builtin.debug:
        msg:
          actions: "{{ vm.actions }}"
          address: "{{ vm.state.public_ip_address }}"
