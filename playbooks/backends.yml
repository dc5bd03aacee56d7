---
# The list is empty while the group does not exist, so this can run before the first VM is created.
# In the simulator, run web_tier.yml first in the same command.
- name: List backend addresses by tag
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Find the web servers
      azure_rm_vm_info:
        resource_group: shop
        tags: ["role:web"]
      register: web

    - name: Collect the addresses of the running VMs, for a gateway's backend list or a proxy's template
      ansible.builtin.set_fact:
        backends: "{{ web.vms | selectattr('power_state', 'eq', 'running') | map(attribute='private_ip_address') | sort }}"

    - name: Print the addresses
      ansible.builtin.debug:
        var: backends
