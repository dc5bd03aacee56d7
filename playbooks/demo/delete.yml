---
- name: Delete a VM
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Delete the web server
      azure_rm_vm:
        resource_group: demo
        name: web1
        state: absent
      register: vm

    - name: Print the actions
      ansible.builtin.debug:
        var: vm.actions
