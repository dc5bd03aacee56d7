package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/azure/route"
)

const (
	vmType       = "Microsoft.Compute/virtualMachines"
	diskType     = "Microsoft.Compute/disks"
	nicType      = "Microsoft.Network/networkInterfaces"
	nsgType      = "Microsoft.Network/networkSecurityGroups"
	networkType  = "Microsoft.Network/virtualNetworks"
	identityType = "Microsoft.ManagedIdentity/userAssignedIdentities"
	lockType     = "Microsoft.Authorization/locks"
	groupType    = "Microsoft.Resources/resourceGroups"
)

// formatProviderPath returns the subscription-level path of a provider, or the list path of a resource type.
func (p *prober) formatProviderPath(providerOrType string) string {
	return "/subscriptions/" + p.client.SubscriptionID + "/providers/" + providerOrType
}

func (p *prober) probeAPIVersions(ctx context.Context) (finding, error) {
	var answers []string
	for _, resourceType := range []string{vmType, diskType, nicType} {
		namespace, typeName, _ := strings.Cut(resourceType, "/")
		provider, err := p.getResource(ctx, p.formatProviderPath(namespace))
		if err != nil {
			return finding{}, err
		}
		versionsPath := arm.ParsePath("resourceTypes").Item("resourceType", typeName).Key("apiVersions")
		versions := slices.DeleteFunc(arm.ToStrings(versionsPath.Get(provider)), func(version string) bool {
			return len(version) != len("2006-01-02") // A preview version has a suffix.
		})
		if len(versions) == 0 {
			return finding{}, fmt.Errorf("the provider %s lists no stable API version for %s", namespace, typeName)
		}
		preferred := route.Parse(p.formatID(resourceType, "probe")).GetVersion()
		answers = append(answers, fmt.Sprintf("%s: newest %s, serves the preferred %s: %s",
			typeName, slices.Max(versions), preferred, formatYesNo(slices.Contains(versions, preferred))))
	}
	return finding{answer: strings.Join(answers, " ")}, nil
}

func (p *prober) probeUnregisteredRead(ctx context.Context) (finding, error) {
	// A client in check mode never registers a provider.
	client, err := azure.Connect(ctx, azure.Settings{UserAgent: userAgent, CheckMode: true})
	if err != nil {
		return finding{}, err
	}
	defer client.Close()
	for _, resourceType := range []string{
		"Microsoft.DevTestLab/schedules", "Microsoft.KeyVault/vaults", "Microsoft.Storage/storageAccounts", identityType,
	} {
		namespace, _, _ := strings.Cut(resourceType, "/")
		provider, err := p.getResource(ctx, p.formatProviderPath(namespace))
		if err != nil {
			return finding{}, err
		}
		if !arm.MatchesString(provider, "registrationState", "NotRegistered") {
			continue
		}
		_, err = client.Get(ctx, p.formatID(resourceType, "probe"), nil)
		apiError, isAPIError := errors.AsType[*azure.Error](err)
		if !isAPIError {
			return finding{}, errors.Join(
				fmt.Errorf("the read of a missing %s returned no API error", resourceType),
				err,
			)
		}
		return finding{
			answer:       fmt.Sprintf("%s returns %d %s.", namespace, apiError.Status, apiError.Code),
			isUnexpected: apiError.Status != http.StatusNotFound && !azure.IsUnregistered(err),
		}, nil
	}
	return finding{answer: "Not observable here: every provider that the probe can read is registered."}, nil
}

func (p *prober) probeNetworkPrecondition(ctx context.Context) (finding, error) {
	return p.probePrecondition(ctx, p.formatID(nsgType, "probe-precondition"), arm.Doc{})
}

func (p *prober) probeDiskPrecondition(ctx context.Context) (finding, error) {
	return p.probePrecondition(ctx, p.formatID(diskType, "probe-precondition"), buildEmptyDisk("Standard_LRS"))
}

// probePrecondition creates the resource id twice, each time with If-None-Match.
func (p *prober) probePrecondition(ctx context.Context, id string, body arm.Doc) (finding, error) {
	if err := p.createResource(ctx, id, body); err != nil {
		return finding{}, err
	}
	err := p.createResource(ctx, id, body)
	if azure.GetStatus(err) == http.StatusPreconditionFailed {
		return finding{answer: "Yes, Azure returns 412."}, nil
	}
	return finding{"No, Azure ignores the header, so concurrent creates overwrite each other.", true}, err
}

func (p *prober) probeListConsistency(ctx context.Context) (finding, error) {
	const sampleCount = 5
	listedCount := 0
	for index := range sampleCount {
		name := fmt.Sprint("probe-list", index)
		if err := p.createResource(ctx, p.formatID(nsgType, name), arm.Doc{}); err != nil {
			return finding{}, err
		}
		item, err := p.findListItem(ctx, p.groupID+"/providers/"+nsgType, nil, p.formatID(nsgType, name))
		if err != nil {
			return finding{}, err
		}
		if item != nil {
			listedCount++
		}
	}
	return finding{answer: fmt.Sprintf("In %d of %d attempts.", listedCount, sampleCount)}, nil
}

// findListItem returns the item of the list at path that has the given id, or nil.
func (p *prober) findListItem(ctx context.Context, path string, query url.Values, id string) (arm.Doc, error) {
	for page, err := range p.client.Pages(ctx, path, query) {
		if err != nil {
			return nil, err
		}
		for _, rawItem := range page.Items {
			item, err := arm.Parse(rawItem)
			if err != nil || arm.MatchesString(item, "id", id) {
				return item, err
			}
		}
	}
	return nil, nil
}

func buildEmptyDisk(skuName string) arm.Doc {
	return arm.Doc{
		"sku":        arm.Doc{"name": skuName},
		"properties": arm.Doc{"diskSizeGB": 4, "creationData": arm.Doc{"createOption": "Empty"}},
	}
}

func (p *prober) createSubnet(ctx context.Context) (string, error) {
	networkID := p.formatID(networkType, "probe")
	return networkID + "/subnets/default", p.createResource(ctx, networkID, arm.Doc{"properties": arm.Doc{
		"addressSpace": arm.Doc{"addressPrefixes": []string{"10.99.0.0/24"}},
		"subnets":      []arm.Doc{{"name": "default", "properties": arm.Doc{"addressPrefix": "10.99.0.0/24"}}},
	}})
}

// createNIC creates the NIC name in the probes' subnet, and returns its ID.
func (p *prober) createNIC(ctx context.Context, name string) (string, error) {
	subnetID, err := p.ensureSubnet()
	if err != nil {
		return "", err
	}
	id := p.formatID(nicType, name)
	return id, p.createResource(ctx, id, arm.Doc{"properties": arm.Doc{"ipConfigurations": []arm.Doc{
		{"name": "default", "properties": arm.Doc{"subnet": arm.Doc{"id": subnetID}}},
	}}})
}
