---
# Requires a Flexible scale set, a network, and a gallery image with a version in the VM's region.
# seeds/scale_set_member.yml creates these in the simulator.
- name: Create a scale set member from a gallery image
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ssh_key: "{{ lookup('ansible.builtin.file', '~/.ssh/id_ed25519.pub') }}"
    subscription: "{{ lookup('ansible.builtin.env', 'AZURE_SUBSCRIPTION_ID', default=undef()) }}"
    gallery: /subscriptions/{{ subscription }}/resourceGroups/images/providers/Microsoft.Compute/galleries/golden
  tasks:
    # Without /versions/VERSION the VM is created from the newest version, and a later one does not replace it.
    - name: Create the worker in the scale set
      azure_rm_vm:
        resource_group: batch
        name: worker1
        virtual_machine_scale_set: workers
        vm_size: Standard_D2s_v5
        image: "{{ gallery }}/images/worker"
        admin_username: azureuser
        ssh_public_keys:
          - key_data: "{{ ssh_key }}"
        network_interfaces:
          - virtual_network: batch
            subnet: workers
            public_ip: false
