---
plugin: azure_go.compute.azure_rm
include_vm_resource_groups: [demo]
plain_host_names: true
keyed_groups:
  - key: tags.role | default('none')
    prefix: role
