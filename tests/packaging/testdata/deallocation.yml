---
- hosts: localhost
  gather_facts: false
  tasks:
    - name: A change that needs deallocation
      azure_rm_vm:
        resource_group: demo
        name: web1
        additional_capabilities: {ultra_ssd_enabled: true}
        allow_deallocate: true
      timeout: "{{ task_timeout }}"
