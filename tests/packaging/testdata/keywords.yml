---
# Writes nothing, so that several installations can run it against one simulator.
- hosts: localhost
  gather_facts: false
  vars:
    ansible_become_exe: "{{ playbook_dir }}/sudo"
  environment:
    AZURE_SECRET: the task's value overrides this
  tasks:
    - environment:
        AZURE_SECRET: "{{ lookup('env', 'AZURE_SECRET') }}"
        AZURE_DISABLE_INSTANCE_DISCOVERY: true
      block:
        - name: Plain
          azure_rm_vm: &vm
            resource_group: demo
            name: web1
          register: plain

        - name: Check mode with a diff
          azure_rm_vm: {<<: *vm, tags: {size: "{{ 1 + 1 }}"}}
          check_mode: true
          diff: true
          register: predicted

        - name: No log
          azure_rm_vm: {<<: *vm, tags: {note: hidden-by-no-log}}
          check_mode: true
          no_log: true
          register: hidden

        - name: Failure
          azure_rm_vm: {<<: *vm, state: gone}
          ignore_errors: true
          register: rejected

        - name: Become
          azure_rm_vm: *vm
          become: true
          register: became

        - name: Async
          azure_rm_vm: *vm
          async: 120
          poll: 1
          register: job

        - name: Delegated
          azure_rm_vm_info: *vm
          delegate_to: far
          register: delegated

        - name: A path that is relative to the playbook
          azure_rm_vm_info: {<<: *vm, log_mode: file, log_path: wire.log}
          register: logged

    - name: The play's environment overrides the controller's
      azure_rm_vm: *vm
      ignore_errors: true
      register: unauthorized

    - name: Check the results
      ansible.builtin.assert:
        that:
          - plain is not changed
          - plain.state.tags.template | length == 11
          - azure_vm.tags.template | length == 11
          - predicted is changed and predicted.diff is defined
          - hidden is changed
          - rejected is failed
          - became.state == plain.state
          - job.state == plain.state
          - delegated.vms == logged.vms
          - (playbook_dir ~ '/wire.log') is file
          - unauthorized is failed and 'AADSTS7000215' in unauthorized.msg

    - name: Report
      ansible.builtin.debug:
        var: results
      vars:
        results:
          plain: "{{ plain }}"
          predicted: "{{ predicted }}"
          hidden: "{{ hidden }}"
          rejected: "{{ rejected }}"
          became: "{{ became }}"
          job: "{{ job }}"
          delegated: "{{ delegated }}"
