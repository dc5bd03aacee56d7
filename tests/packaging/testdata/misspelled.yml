---
- name: Lint
  hosts: localhost
  tasks:
    - name: What the binary accepts, though Ansible's own validation would not
      azure_rm_vm:
        name: web1
        state: Present
        os_disk_size_gb: ""
        disk_caching: readonly
        network_interfaces: [nic1, {name: nic2, enable_ip_forwarding: true}]
        data_disks: ["{{ disk }}"]
        tags: {any: key}
        vms:
          - name: web2
            boot_diagnostics: "{{ diagnostics }}"

    - name: A misspelled option
      azure_rm_vm:
        vm_szie: Standard_B2s

    - name: A misspelled suboption in a fleet
      azure_rm_vm:
        vms:
          - data_disks: [{lum: 0}]

    - name: A misspelled option of the other module
      azure_rm_vm_info:
        tag: [env]
