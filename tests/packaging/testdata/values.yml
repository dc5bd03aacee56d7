---
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Tag, in place and on another host
      azure_rm_vm:
        resource_group: demo
        name: web1
        tags:
          host: "{{ item }}"
          day: 2024-01-02
          note: VAULTED
      delegate_to: "{{ item }}"
      loop: [localhost, far]
      register: vm
      failed_when: "vm.state.tags != {'host': item, 'day': '2024-01-02', 'note': 'from the vault'}"
