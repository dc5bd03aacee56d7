---
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/azure_go.compute.all:
      resource_group: demo
      name: web1
  tasks:
    - name: Manage
      azure_rm_vm:
      register: vm
      failed_when: vm.state.name != 'web1'

    - name: Read only the default VM of the two
      azure_rm_vm_info:
      register: info
      failed_when: info.vms | length != 1

    - name: A module of azure.azcollection
      ansible.builtin.include_tasks: azcollection.yml
      tags: [azcollection]
