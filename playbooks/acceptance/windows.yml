---
# `make testacc` runs this, and sets the variables group, ssh_key, small_size and large_size.
- name: Acceptance of a Windows VM
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Create it
      azure_rm_vm: &windows
        resource_group: "{{ group }}"
        name: windows
        vm_size: "{{ large_size }}"
        image: MicrosoftWindowsServer:WindowsServer:2022-datacenter-smalldisk-g2:latest
        admin_username: azureuser
        admin_password: "{{ lookup('ansible.builtin.password', '/dev/null') }}aZ3!"
        public_ip_allocation_method: Disabled
      register: created

    - name: Create it again
      azure_rm_vm: *windows
      register: rerun

    - name: It was created once, without a public address
      ansible.builtin.assert:
        that:
          - created is changed and rerun is not changed and rerun.drift == []
          - rerun.state.os_disk.os_type == 'Windows' and rerun.state.power_state == 'running'
          - rerun.state.public_ip_address is none

    - name: Deallocate it
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: windows
        allocated: false
      register: deallocated

    - name: Create it while it is deallocated
      azure_rm_vm: *windows
      register: rerun

    - name: Fields that Azure omits for a deallocated VM cause no change
      ansible.builtin.assert:
        that:
          - deallocated is changed and rerun is not changed and rerun.drift == []
          - rerun.state.power_state == 'deallocated'

    - name: Delete it
      azure_rm_vm:
        resource_group: "{{ group }}"
        name: windows
        state: absent
      register: deleted

    - name: No resource is retained
      ansible.builtin.assert:
        that: deleted is changed and deleted.kept == []
