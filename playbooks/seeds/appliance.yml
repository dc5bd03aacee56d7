---
# armsim --seed playbooks/seeds/appliance.yml -- ansible-playbook playbooks/appliance.yml
- id: /resourceGroups/hub
  body: {location: eastus}

- id: /resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub
  body:
    location: eastus
    properties:
      addressSpace: {addressPrefixes: [10.2.0.0/16]}
      subnets:
        - {name: outside, properties: {addressPrefix: 10.2.0.0/24}}
        - {name: inside, properties: {addressPrefix: 10.2.1.0/24}}

- id: /resourceGroups/hub/providers/Microsoft.Network/networkSecurityGroups/outside
  body: {location: eastus}

- id: /resourceGroups/hub/providers/Microsoft.Network/publicIPPrefixes/egress
  body:
    location: eastus
    sku: {name: Standard}
    properties: {prefixLength: 30}
