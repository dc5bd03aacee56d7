package armsim

import "strings"

// Resource types, as Azure spells them.
const (
	typeVM              = "Microsoft.Compute/virtualMachines"
	typeDisk            = "Microsoft.Compute/disks"
	typeSnapshot        = "Microsoft.Compute/snapshots"
	typeImage           = "Microsoft.Compute/images"
	typeGallery         = "Microsoft.Compute/galleries"
	typeGalleryImage    = typeGallery + "/images"
	typeImageVersion    = typeGalleryImage + "/versions"
	typeApplication     = typeGallery + "/applications"
	typeAvailabilitySet = "Microsoft.Compute/availabilitySets"
	typeProximityGroup  = "Microsoft.Compute/proximityPlacementGroups"
	typeCapacityGroup   = "Microsoft.Compute/capacityReservationGroups"
	typeHostGroup       = "Microsoft.Compute/hostGroups"
	typeScaleSet        = "Microsoft.Compute/virtualMachineScaleSets"
	typeEncryptionSet   = "Microsoft.Compute/diskEncryptionSets"
	typeNIC             = "Microsoft.Network/networkInterfaces"
	typePublicIP        = "Microsoft.Network/publicIPAddresses"
	typePrefix          = "Microsoft.Network/publicIPPrefixes"
	typeNSG             = "Microsoft.Network/networkSecurityGroups"
	typeASG             = "Microsoft.Network/applicationSecurityGroups"
	typeNetwork         = "Microsoft.Network/virtualNetworks"
	typeSubnet          = typeNetwork + "/subnets"
	typeLoadBalancer    = "Microsoft.Network/loadBalancers"
	typeGateway         = "Microsoft.Network/applicationGateways"
	typeIdentity        = "Microsoft.ManagedIdentity/userAssignedIdentities"
	typeStorageAccount  = "Microsoft.Storage/storageAccounts"
	typeVault           = "Microsoft.KeyVault/vaults"
)

// A resourceID is the segments of /subscriptions/S/resourceGroups/G/providers/NAMESPACE/TYPE/NAME[/TYPE/NAME…].
type resourceID []string

const topLevelSegments = 8

func splitPath(path string) []string { return strings.Split(strings.Trim(path, "/"), "/") }

// parseID returns the segments of id, or nil if it is not a resource ID.
func parseID(id string) resourceID {
	segments := splitPath(id)
	if !strings.HasPrefix(id, "/") || len(segments) < topLevelSegments || len(segments)%2 != 0 {
		return nil
	}
	if _, ok := matchPattern(segments[:5], "subscriptions/*/resourceGroups/*/providers"); !ok {
		return nil
	}
	return segments
}

// matchPattern compares segments with pattern, ignoring case, and returns the segment that each * matched.
func matchPattern(segments []string, pattern string) ([]string, bool) {
	if strings.Count(pattern, "/")+1 != len(segments) {
		return nil, false
	}
	var captured []string
	for _, segment := range segments {
		var expected string
		expected, pattern, _ = strings.Cut(pattern, "/")
		if expected == "*" {
			captured = append(captured, segment)
		} else if !strings.EqualFold(expected, segment) {
			return nil, false
		}
	}
	return captured, true
}

func (id resourceID) String() string          { return "/" + strings.Join(id, "/") }
func (id resourceID) toKey() string           { return toKey(id.String()) }
func (id resourceID) getSubscription() string { return id[1] }
func (id resourceID) getGroup() string        { return id[3] }
func (id resourceID) getGroupID() string      { return id[:4].String() }
func (id resourceID) getNamespace() string    { return id[5] }
func (id resourceID) getName() string         { return id[len(id)-1] }
func (id resourceID) isNested() bool          { return len(id) > topLevelSegments }
func (id resourceID) getParent() resourceID   { return id[:len(id)-2] }

// getType returns the resource type of an ID or of a collection's path.
func (id resourceID) getType() string {
	if len(id) < topLevelSegments-1 {
		return ""
	}
	names := []string{id.getNamespace()}
	for i := topLevelSegments - 2; i < len(id); i += 2 {
		names = append(names, id[i])
	}
	return strings.Join(names, "/")
}

func (id resourceID) hasType(resourceType string) bool {
	return strings.EqualFold(id.getType(), resourceType)
}

// buildSiblingID returns the ID of another resource in the same group.
func (id resourceID) buildSiblingID(resourceType, name string) string {
	return id.getGroupID() + "/providers/" + resourceType + "/" + name
}

func toKey(id string) string { return strings.ToLower(id) }

// isWithinScope reports whether id is scope or lies below it.
func isWithinScope(id, scope string) bool {
	return hasPrefixFold(id+"/", strings.TrimSuffix(scope, "/")+"/")
}

func getLastSegment(id string) string { return id[strings.LastIndex(id, "/")+1:] }

// uppercaseGroup upper-cases the group in an ID, as Compute does in lists and some references.
func uppercaseGroup(id string) string {
	parsed := parseID(id)
	if parsed == nil {
		return id
	}
	parsed[3] = strings.ToUpper(parsed[3])
	return parsed.String()
}

// ID returns the ID of a resource in the default subscription, such as
// ID("web", "Microsoft.Compute/virtualMachines", "web1").
func ID(group, resourceType, name string) string {
	return GroupID(group) + "/providers/" + resourceType + "/" + name
}

// GroupID returns the ID of a resource group in the default subscription.
func GroupID(group string) string {
	return "/subscriptions/" + Subscription + "/resourceGroups/" + group
}

// VMID returns the ID of a virtual machine in the default subscription.
func VMID(group, name string) string { return ID(group, typeVM, name) }

// DiskID returns the ID of a managed disk in the default subscription.
func DiskID(group, name string) string { return ID(group, typeDisk, name) }

// NICID returns the ID of a network interface in the default subscription.
func NICID(group, name string) string { return ID(group, typeNIC, name) }

// PublicIPID returns the ID of a public IP address in the default subscription.
func PublicIPID(group, name string) string { return ID(group, typePublicIP, name) }

// NSGID returns the ID of a network security group in the default subscription.
func NSGID(group, name string) string { return ID(group, typeNSG, name) }

// NetworkID returns the ID of a virtual network in the default subscription.
func NetworkID(group, name string) string { return ID(group, typeNetwork, name) }

// SubnetID returns the ID of a subnet in the default subscription.
func SubnetID(group, network, name string) string {
	return NetworkID(group, network) + "/subnets/" + name
}
