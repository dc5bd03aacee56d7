---
# `make testacc` runs this, and sets the variables group, ssh_key, small_size and large_size.
- name: Acceptance of a Linux VM
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Predict its creation
      azure_rm_vm: &linux
        resource_group: "{{ group }}"
        name: linux
        vm_size: "{{ small_size }}"
        image: Canonical:ubuntu-24_04-lts:server:latest
        managed_disk_type: Standard_LRS
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"
        open_ports: [22]
        allowed_sources: [203.0.113.0/24]
        tags: {stage: created, team: shop}
      check_mode: true
      register: predicted

    - name: Create it
      azure_rm_vm: *linux
      register: created

    - name: Create it again
      azure_rm_vm: *linux
      register: rerun

    - name: It was created as predicted, and once
      ansible.builtin.assert:
        that:
          - created is changed and created.actions == predicted.actions
          - created.state.power_state == 'running'
          - created.state.public_ip_address is string
          - rerun is not changed and rerun.drift == []
          - rerun.state.vm_id == created.state.vm_id

    - name: Change one tag
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: linux
        tags: {stage: tagged}
      register: tagged

    - name: Remove the other
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: linux
        tags: {stage: tagged}
        append_tags: false
      register: pruned

    - name: Tags are merged unless append_tags is false
      ansible.builtin.assert:
        that:
          - tagged is changed and tagged.state.tags.stage == 'tagged' and tagged.state.tags.team == 'shop'
          - pruned is changed and 'team' not in pruned.state.tags

    - name: Resize it and add two data disks
      azure_rm_vm: &larger
        resource_group: "{{ group }}"
        name: linux
        vm_size: "{{ large_size }}"
        data_disks:
          - {lun: 0, disk_size_gb: 4, managed_disk_type: StandardSSD_LRS, delete_option: Delete}
          - {lun: 1, disk_size_gb: 4, managed_disk_type: StandardSSD_LRS}
      register: resized

    - name: Resize it again
      azure_rm_vm: *larger
      register: rerun

    - name: It runs on the new size, with both disks
      ansible.builtin.assert:
        that:
          - resized is changed and rerun is not changed
          - rerun.state.vm_size == large_size and rerun.state.power_state == 'running'
          - rerun.state.data_disks | map(attribute='lun') | sort == [0, 1]

    - name: Grow a data disk
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: linux
        data_disks:
          - {lun: 0, disk_size_gb: 8}
      register: grown

    - name: The unlisted disk is retained
      ansible.builtin.assert:
        that: grown.state.data_disks | sort(attribute='lun') | map(attribute='disk_size_gb') | list == [8, 4]

    - name: Grow the OS disk without allow_deallocate
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: linux
        os_disk_size_gb: 40
      register: rejected
      failed_when: rejected is changed or 'allow_deallocate' not in rejected.msg | default('')

    - name: Grow it and change its type, with one deallocation
      azure_rm_vm: &disruptive
        resource_group: "{{ group }}"
        name: linux
        os_disk_size_gb: 40
        managed_disk_type: StandardSSD_LRS
        allow_deallocate: true
      register: disrupted

    - name: Grow it again
      azure_rm_vm: *disruptive
      register: rerun

    - name: It runs again, on the new disk
      ansible.builtin.assert:
        that:
          - disrupted is changed and rerun is not changed
          - rerun.state.os_disk.disk_size_gb == 40 and rerun.state.os_disk.managed_disk_type == 'StandardSSD_LRS'
          - rerun.state.power_state == 'running'
          - rerun.state.public_ip_address == created.state.public_ip_address

    - name: Delete it
      azure_rm_vm: &absent
        resource_group: "{{ group }}"
        name: linux
        state: absent
      register: deleted

    - name: Delete it again
      azure_rm_vm: *absent
      register: rerun

    - name: Query it
      azure_rm_vm_info:
        resource_group: "{{ group }}"
        name: linux
      register: found

    - name: It is deleted, and the data disk without delete_option is retained
      ansible.builtin.assert:
        that:
          - deleted is changed and rerun is not changed and found.vms == []
          - deleted.kept | map(attribute='name') | list == ['linux-datadisk-1']
