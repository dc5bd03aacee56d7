---
# The tasks below are the EXAMPLES of ansible-doc. Run `make docs` after changing them.
- name: Examples of azure_rm_resourcegroup
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: A resource group with a tag
      azure_rm_resourcegroup:
        name: shop
        location: eastus
        tags:
          env: prod

    - name: Delete a group with all of its resources; --check lists them
      azure_rm_resourcegroup:
        name: scratch
        state: absent
        force_delete_nonempty: true
