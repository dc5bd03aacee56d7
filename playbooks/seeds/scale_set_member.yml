---
# armsim --seed playbooks/seeds/scale_set_member.yml -- ansible-playbook playbooks/scale_set_member.yml
- id: /resourceGroups/batch
  body: {location: eastus}

- id: /resourceGroups/batch/providers/Microsoft.Network/virtualNetworks/batch
  body:
    location: eastus
    properties:
      addressSpace: {addressPrefixes: [10.3.0.0/16]}
      subnets:
        - {name: workers, properties: {addressPrefix: 10.3.0.0/24}}

- id: /resourceGroups/batch/providers/Microsoft.Compute/virtualMachineScaleSets/workers
  body:
    location: eastus
    properties: {orchestrationMode: Flexible, platformFaultDomainCount: 1}

- id: /resourceGroups/images
  body: {location: eastus}

- id: /resourceGroups/images/providers/Microsoft.Compute/galleries/golden
  body: {location: eastus}

- id: /resourceGroups/images/providers/Microsoft.Compute/galleries/golden/images/worker
  body:
    location: eastus
    properties:
      osType: Linux
      osState: Generalized
      hyperVGeneration: V2
      identifier: {publisher: contoso, offer: worker, sku: stable}

- id: /resourceGroups/images/providers/Microsoft.Compute/galleries/golden/images/worker/versions/1.4.0
  body:
    location: eastus
    properties:
      storageProfile: {osDiskImage: {sizeInGB: 30}}
