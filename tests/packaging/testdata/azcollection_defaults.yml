---
- hosts: localhost
  gather_facts: false
  vars:
    environment_subscription: "{{ lookup('env', 'AZURE_SUBSCRIPTION_ID') }}"
  module_defaults:
    group/azure.azcollection.all:
      subscription_id: "{{ other_subscription }}"
      profile: "{{ undefined_profile | default(omit) }}"
      option_of_another_module: true
  tasks:
    - name: The group's default applies, in place and on another host
      azure_rm_vm_info:
      delegate_to: "{{ item }}"
      loop: [localhost, far]
      register: info
      failed_when: info is failed or info.subscription_id != other_subscription

    - name: The task overrides the group's default
      azure_rm_vm_info:
        subscription_id: "{{ environment_subscription }}"
      register: info
      failed_when: info.subscription_id != environment_subscription

    - name: The default of the Python module overrides the group's
      azure_rm_vm_info:
      module_defaults:
        azure.azcollection.azure_rm_virtualmachine_info: "{{ {'subscription_id': environment_subscription} }}"
      register: info
      failed_when: info.subscription_id != environment_subscription
