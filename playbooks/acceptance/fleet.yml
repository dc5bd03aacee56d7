---
# `make testacc` runs this, and sets the variables group, ssh_key, small_size and large_size.
- name: Acceptance of a fleet and of azure_rm_vm_info
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Create two VMs
      azure_rm_vm: &fleet
        resource_group: "{{ group }}"
        vm_size: "{{ small_size }}"
        image: Canonical:ubuntu-24_04-lts:server:latest
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"
        public_ip_allocation_method: Disabled
        tags:
          fleet: "{{ group }}"
        vms:
          - name: worker1
          - name: worker2
            tags: {canary: "yes"}
      register: created

    - name: Create them again
      azure_rm_vm: *fleet
      register: rerun

    - name: Both were created, once
      ansible.builtin.assert:
        that:
          - created.vms | select('changed') | map(attribute='name') | list == ['worker1', 'worker2']
          - rerun is not changed

    - name: Power one off
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: worker2
        started: false

    - name: Read the group
      azure_rm_vm_info:
        resource_group: "{{ group }}"
      register: in_group

    # Azure's list for a subscription is eventually consistent.
    - name: Find one by its tags in the subscription
      azure_rm_vm_info:
        tags: ["fleet:{{ group }}", canary]
      register: by_tags
      until: by_tags.vms | map(attribute='name') | list == ['worker2']
      retries: 12
      delay: 10

    - name: Each has its power state and address
      ansible.builtin.assert:
        that:
          - in_group.vms | sort(attribute='name') | map(attribute='power_state') | list == ['running', 'stopped']
          - by_tags.vms[0].private_ip_address == created.vms[1].state.private_ip_address

    - name: Delete both
      azure_rm_vm:
        resource_group: "{{ group }}"
        state: absent
        vms:
          - name: worker1
          - name: worker2
      register: deleted

    - name: Read the group again
      azure_rm_vm_info:
        resource_group: "{{ group }}"
      register: in_group

    - name: No resource is retained
      ansible.builtin.assert:
        that:
          - in_group.vms == []
          - deleted.vms | map(attribute='kept') | list == [[], []]
