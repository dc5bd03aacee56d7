---
- hosts: localhost
  gather_facts: false
  tasks: &both
    - name: The first identity
      azure_rm_vm_info: {resource_group: demo, name: first}

    - name: The second identity
      azure_rm_vm_info: {resource_group: demo, name: second}
      environment:
        AZURE_CLIENT_ID: "{{ second_id }}"
        AZURE_SECRET: "{{ second_secret }}"

- hosts: forks
  strategy: free
  gather_facts: false
  tasks: *both

- hosts: localhost
  gather_facts: false
  tasks:
    - name: A wrong secret does not get the token of the right one
      azure_rm_vm: {resource_group: demo, name: first, state: absent}
      environment:
        AZURE_SECRET: wrong~secret
      register: rejected
      failed_when: rejected is not failed
