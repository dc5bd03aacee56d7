---
requires_ansible: ">=2.14.0"
action_groups:
  all:
    - metadata:
        extend_group:
          - azure.azcollection.all
    - azure_rm_vm
    - azure_rm_vm_info
plugin_routing:
  modules:
    azure_rm_vm:
      action_plugin: azure_go.compute.run_binary
    azure_rm_vm_info:
      action_plugin: azure_go.compute.run_binary
