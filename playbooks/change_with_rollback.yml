---
# Creates a snapshot of a VM's OS disk, runs a change, and boots from the snapshot if the change fails.
# The snapshot of a running VM is equivalent to the disk after a power loss. Data disks are not rolled back.
# The snapshot and, after a rollback, the changed OS disk are retained and billed until you delete them.
#
#   ansible-playbook playbooks/change_with_rollback.yml -e vm=web1 -e change_name=upgrade-42 \
#     -e "change_script='apt-get update && apt-get -y upgrade'"
- name: Change a VM, and roll it back on failure
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    resource_group: demo
    os_disk: "{{ disks.ansible_info.azure_managed_disk | first }}"
    # The name depends on the OS disk, so a rerun reuses the snapshot, and a new attempt after a rollback creates another.
    snapshot_name: "{{ vm | replace('.', '-') }}-before-{{ change_name }}-{{ (os_disk.id | lower | hash('sha256'))[:8] }}"
  tasks:
    - name: Read the VM
      azure_rm_vm_info:
        resource_group: "{{ resource_group }}"
        name: "{{ vm }}"
      register: vm_info
      failed_when: vm_info.failed | default(false) or vm_info.vms | length == 0

    - name: Read its OS disk
      azure_rm_manageddisk_info:
        name: "{{ vm_info.vms[0].os_disk.managed_disk_id }}"
      register: disks

    - name: Create a snapshot of the OS disk
      azure_rm_snapshot:
        resource_group: "{{ resource_group }}"
        name: "{{ snapshot_name }}"
        location: "{{ os_disk.location }}"
        incremental: true
        creation_data:
          source_id: "{{ os_disk.id }}"
        tags: "{{ os_disk.tags }}"
      register: snapshot

    - name: Apply the change
      block:
        - name: Run the change's script
          azure_rm_vm_command:
            resource_group: "{{ resource_group }}"
            name: "{{ vm }}"
            script: "{{ change_script }}"

      rescue:
        - name: Create a disk from the snapshot
          azure_rm_manageddisk:
            resource_group: "{{ resource_group }}"
            name: "{{ snapshot_name }}"
            location: "{{ os_disk.location }}"
            zone: "{{ os_disk.zone }}"
            storage_account_type: "{{ os_disk.storage_account_type }}"
            create_option: copy
            source_resource_id: "{{ snapshot.id }}"
            tags: "{{ os_disk.tags }}"
          register: restored

        - name: Boot from that disk
          azure_rm_vm:
            resource_group: "{{ resource_group }}"
            name: "{{ vm }}"
            swap_os_disk:
              os_disk_id: "{{ restored.state.id }}"

        - name: Report the failure
          ansible.builtin.fail:
            msg: "{{ vm }} was rolled back to {{ snapshot_name }}: {{ ansible_failed_result.msg }}"
