---
# Deletes what three_tier.yml creates, in reverse dependency order. With --skip-tags resource_group, the group remains.
- name: Delete the three-tier system
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    group: shop
    tier_names: [web, app, data]
    server_names: [web1, app1, app2, db1]
  tasks:
    - name: Delete the servers, with their NICs, disks and extensions
      azure_go.compute.azure_rm_vm:
        resource_group: "{{ group }}"
        state: absent
        remove_on_absent: [all]
        vms: "{{ server_names }}"

    - name: Delete the availability sets
      azure_go.compute.azure_rm_availabilityset:
        resource_group: "{{ group }}"
        name: "{{ item }}"
        state: absent
      loop: "{{ tier_names }}"

    - name: Delete the load balancer
      azure_go.compute.azure_rm_loadbalancer:
        resource_group: "{{ group }}"
        name: shop
        state: absent

    - name: Delete the inbound address
      azure_go.compute.azure_rm_publicipaddress:
        resource_group: "{{ group }}"
        name: inbound
        state: absent

    - name: Delete the outbound addresses
      azure_go.compute.azure_rm_publicipprefix:
        resource_group: "{{ group }}"
        name: outbound
        state: absent

    - name: Delete the network, with its subnets
      azure_go.compute.azure_rm_virtualnetwork:
        resource_group: "{{ group }}"
        name: shop
        state: absent

    - name: Delete the security groups
      azure_go.compute.azure_rm_securitygroup:
        resource_group: "{{ group }}"
        name: "{{ item }}"
        state: absent
      loop: "{{ tier_names }}"

    - name: Delete the resource group, unless it contains other resources
      azure_go.compute.azure_rm_resourcegroup:
        name: "{{ group }}"
        state: absent
        # In check mode, the tasks above have not emptied it.
        force_delete_nonempty: "{{ ansible_check_mode }}"
      tags: [resource_group]
