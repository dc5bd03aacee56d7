---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_vm_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Read one VM; the list is empty if it does not exist
      azure_rm_vm_info:
        resource_group: demo
        name: web1
      register: web

    - name: Show its power state
      ansible.builtin.debug:
        msg: "{{ web.vms | map(attribute='power_state') | first | default('absent') }}"

    - name: Read the VMs of a resource group
      azure_rm_vm_info:
        resource_group: demo

    - name: Find VMs by tag in the whole subscription
      azure_rm_vm_info:
        tags:
          - role:worker
      register: workers

    - name: Add them to the inventory
      ansible.builtin.add_host:
        name: "{{ item.name }}"
        ansible_host: "{{ item.private_ip_address }}"
        groups: workers
      loop: "{{ workers.vms }}"
      loop_control:
        label: "{{ item.name }}"
