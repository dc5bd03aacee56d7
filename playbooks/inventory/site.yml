---
# ansible-playbook --inventory playbooks/inventory/azure_rm.yml playbooks/inventory/site.yml
- name: Create the VMs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Create two web servers and a database server
      azure_go.compute.azure_rm_vm:
        resource_group: demo
        vm_size: Standard_D2s_v5
        image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ lookup('file', '~/.ssh/id_ed25519.pub') }}"
        vms:
          - {name: web1, tags: {role: web}}
          - {name: web2, tags: {role: web}}
          - {name: db1, tags: {role: db}}

    - name: Add the new VMs to the inventory
      ansible.builtin.meta: refresh_inventory

- name: Target the web servers by their tag
  hosts: role_web
  gather_facts: false
  tasks:
    - name: Print the address
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} is at {{ ansible_host }}"
