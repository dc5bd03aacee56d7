---
# armsim --seed playbooks/seeds/web_tier.yml -- ansible-playbook playbooks/web_tier.yml
- id: /resourceGroups/shop
  body: {location: eastus}

- id: /resourceGroups/shop/providers/Microsoft.Network/virtualNetworks/shop
  body:
    location: eastus
    properties:
      addressSpace: {addressPrefixes: [10.1.0.0/16]}
      subnets:
        - {name: data, properties: {addressPrefix: 10.1.0.0/24}}
        - {name: web, properties: {addressPrefix: 10.1.1.0/24}}

- id: /resourceGroups/shop/providers/Microsoft.Network/networkSecurityGroups/web
  body:
    location: eastus
    properties:
      securityRules:
        - name: http
          properties:
            priority: 100
            direction: Inbound
            access: Allow
            protocol: Tcp
            sourceAddressPrefix: Internet
            sourcePortRange: "*"
            destinationAddressPrefix: "*"
            destinationPortRange: "80"

- id: /resourceGroups/shop/providers/Microsoft.Network/publicIPAddresses/inbound
  body:
    location: eastus
    sku: {name: Standard}
    properties: {publicIPAllocationMethod: Static}

- id: /resourceGroups/shop/providers/Microsoft.Network/publicIPPrefixes/outbound
  body:
    location: eastus
    sku: {name: Standard}
    properties: {prefixLength: 31}

- id: /resourceGroups/shop/providers/Microsoft.Network/loadBalancers/shop
  body:
    location: eastus
    sku: {name: Standard}
    properties:
      frontendIPConfigurations:
        - name: inbound
          properties:
            publicIPAddress: {id: /resourceGroups/shop/providers/Microsoft.Network/publicIPAddresses/inbound}
        - name: outbound
          properties:
            publicIPPrefix: {id: /resourceGroups/shop/providers/Microsoft.Network/publicIPPrefixes/outbound}
      backendAddressPools:
        - name: web
      loadBalancingRules:
        - name: http
          properties:
            protocol: Tcp
            frontendPort: 80
            backendPort: 80
            disableOutboundSnat: true
            frontendIPConfiguration:
              id: /resourceGroups/shop/providers/Microsoft.Network/loadBalancers/shop/frontendIPConfigurations/inbound
            backendAddressPool: &pool
              id: /resourceGroups/shop/providers/Microsoft.Network/loadBalancers/shop/backendAddressPools/web
      outboundRules:
        - name: outbound
          properties:
            protocol: All
            frontendIPConfigurations:
              - id: /resourceGroups/shop/providers/Microsoft.Network/loadBalancers/shop/frontendIPConfigurations/outbound
            backendAddressPool: *pool
