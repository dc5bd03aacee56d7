---
# Deallocates every VM of the subscription that has the tag schedule: office-hours, which ends its charge for
# compute and erases its temporary disk. In the morning, run it with -e awake=true.
# seeds/evening_shutdown.yml has VMs for the simulator.
- name: Deallocate or start VMs by tag
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    awake: false
  tasks:
    - name: Find the VMs with the office-hours tag
      azure_rm_vm_info:
        tags: ["schedule:office-hours"]
      register: office

    # An entry may be a VM's ID, so one task covers every resource group.
    - name: Set their power state concurrently
      azure_rm_vm:
        allocated: "{{ awake }}"
        started: "{{ awake }}"
        vms: "{{ office.vms | map(attribute='id') }}"
