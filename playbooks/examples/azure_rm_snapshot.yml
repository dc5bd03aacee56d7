---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_snapshot
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A disk to take a snapshot of
      azure_rm_manageddisk:
        resource_group: demo
        name: reports
        disk_size_gb: 32
      register: disk

    - name: An incremental snapshot
      azure_rm_snapshot:
        resource_group: demo
        name: reports-before-upgrade
        incremental: true
        creation_data:
          source_id: "{{ disk.state.id }}"
      register: snapshot

    - name: A new disk from the snapshot
      azure_rm_manageddisk:
        resource_group: demo
        name: reports-restored
        create_option: copy
        source_resource_id: "{{ snapshot.id }}"

    - name: List the snapshots of a group
      azure_rm_snapshot_info:
        resource_group: demo
