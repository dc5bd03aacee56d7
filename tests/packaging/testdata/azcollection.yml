---
- name: Echo the options
  azure.azcollection.echo:
  register: echo
  failed_when: echo.args.resource_group != 'demo'
