---
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/azure_go.compute.all:
      resource_group: demo
      name: web1
  tasks:
    - name: Manage, in place and on another host
      azure_go.compute.azure_rm_virtualmachine:
      delegate_to: "{{ item }}"
      loop: [localhost, far]
      register: vm
      failed_when: vm.state.name != 'web1'

    - name: Read
      azure_go.compute.azure_rm_virtualmachine_info:
      register: info
      failed_when: info.vms | length != 1

    - name: Read by the short name
      collections: [azure_go.compute]
      azure_rm_virtualmachine_info:
      register: info
      failed_when: info.vms | length != 1
