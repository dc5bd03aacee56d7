---
- name: Change a tag
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Tag the web server for production
      azure_rm_vm:
        resource_group: demo
        name: web1
        tags:
          env: production
      register: vm

    - name: Print the actions
      ansible.builtin.debug:
        var: vm.actions
