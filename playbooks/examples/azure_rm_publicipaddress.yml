---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_publicipaddress
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A static address with a DNS label
      azure_rm_publicipaddress:
        resource_group: demo
        name: shop
        domain_name: shop-demo
      register: address

    - name: Show the address
      ansible.builtin.debug:
        var: address.state.ip_address
