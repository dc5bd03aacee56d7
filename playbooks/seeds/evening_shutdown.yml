---
# armsim --seed playbooks/seeds/evening_shutdown.yml -- ansible-playbook playbooks/evening_shutdown.yml
- id: /resourceGroups/dev
  body: {location: eastus}

- id: /resourceGroups/test
  body: {location: eastus}

- id: /resourceGroups/dev/providers/Microsoft.Network/virtualNetworks/office
  body:
    location: eastus
    properties:
      addressSpace: {addressPrefixes: [10.4.0.0/16]}
      subnets:
        - {name: default, properties: {addressPrefix: 10.4.0.0/24}}

- id: /resourceGroups/dev/providers/Microsoft.Network/networkInterfaces/desk
  body: &nic
    location: eastus
    properties:
      ipConfigurations:
        - name: default
          properties:
            subnet: {id: /resourceGroups/dev/providers/Microsoft.Network/virtualNetworks/office/subnets/default}
- id: /resourceGroups/dev/providers/Microsoft.Network/networkInterfaces/git
  body: *nic
- id: /resourceGroups/test/providers/Microsoft.Network/networkInterfaces/runner
  body: *nic

- id: /resourceGroups/dev/providers/Microsoft.Compute/virtualMachines/desk
  body:
    location: eastus
    tags: {schedule: office-hours}
    properties:
      hardwareProfile: &size {vmSize: Standard_D2s_v5}
      storageProfile: &storage
        imageReference: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}
        osDisk: {createOption: FromImage}
      osProfile: &guest
        computerName: host
        adminUsername: azureuser
        linuxConfiguration:
          disablePasswordAuthentication: true
          ssh:
            publicKeys:
              - path: /home/azureuser/.ssh/authorized_keys
                keyData: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMjA+Vfk67Yl20eYbKhvkX73UHkJTxK/avFq81Wzn/yX
      networkProfile:
        networkInterfaces: [{id: /resourceGroups/dev/providers/Microsoft.Network/networkInterfaces/desk}]

- id: /resourceGroups/dev/providers/Microsoft.Compute/virtualMachines/git
  body:
    location: eastus
    tags: {schedule: always}
    properties:
      hardwareProfile: *size
      storageProfile: *storage
      osProfile: *guest
      networkProfile:
        networkInterfaces: [{id: /resourceGroups/dev/providers/Microsoft.Network/networkInterfaces/git}]

- id: /resourceGroups/test/providers/Microsoft.Compute/virtualMachines/runner
  body:
    location: eastus
    tags: {schedule: office-hours}
    properties:
      hardwareProfile: *size
      storageProfile: *storage
      osProfile: *guest
      networkProfile:
        networkInterfaces: [{id: /resourceGroups/test/providers/Microsoft.Network/networkInterfaces/runner}]
