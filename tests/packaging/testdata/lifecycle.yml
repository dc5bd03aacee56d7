---
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Create, and run again
      azure_rm_vm:
        resource_group: demo
        name: web1
        vm_size: Standard_B2s
        image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}
        admin_username: azureuser
        admin_password: Corr3ct-horse!battery
      loop: [true, false]
      register: vm
      failed_when: vm is failed or vm.changed != item

    - name: Find it
      azure_rm_vm_info:
        resource_group: demo
      register: info
      failed_when: info.vms | map(attribute='name') | list != ['web1']

    - name: Delete, and run again
      azure_rm_vm:
        resource_group: demo
        name: web1
        state: absent
      loop: [true, false]
      register: vm
      failed_when: vm is failed or vm.changed != item
