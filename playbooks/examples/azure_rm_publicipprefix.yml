---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_publicipprefix
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Four adjacent public addresses
      azure_rm_publicipprefix:
        resource_group: demo
        name: outbound
        prefix_length: 30
      register: prefix

    - name: Show the range
      ansible.builtin.debug:
        var: prefix.state.ip_prefix
