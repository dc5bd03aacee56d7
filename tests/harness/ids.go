package harness

import (
	"regexp"
	"strings"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/internal/armsim"
)

// TagsPath is the suffix that addresses the tags of a resource.
const TagsPath = "/providers/Microsoft.Resources/tags/default"

// resourceTypes maps the first segment of a short ID to a resource type. The short ID of a resource group is group/NAME.
var resourceTypes = map[string]string{
	"vm":       "Microsoft.Compute/virtualMachines",
	"disk":     "Microsoft.Compute/disks",
	"snapshot": "Microsoft.Compute/snapshots",
	"des":      "Microsoft.Compute/diskEncryptionSets",
	"vmss":     "Microsoft.Compute/virtualMachineScaleSets",
	"avset":    "Microsoft.Compute/availabilitySets",
	"ppg":      "Microsoft.Compute/proximityPlacementGroups",
	"crg":      "Microsoft.Compute/capacityReservationGroups",
	"image":    "Microsoft.Compute/images",
	"gallery":  "Microsoft.Compute/galleries",
	"nic":      "Microsoft.Network/networkInterfaces",
	"ip":       "Microsoft.Network/publicIPAddresses",
	"prefix":   "Microsoft.Network/publicIPPrefixes",
	"nsg":      "Microsoft.Network/networkSecurityGroups",
	"asg":      "Microsoft.Network/applicationSecurityGroups",
	"vnet":     "Microsoft.Network/virtualNetworks",
	"routes":   "Microsoft.Network/routeTables",
	"nat":      "Microsoft.Network/natGateways",
	"lb":       "Microsoft.Network/loadBalancers",
	"gateway":  "Microsoft.Network/applicationGateways",
	"account":  "Microsoft.Storage/storageAccounts",
	"identity": "Microsoft.ManagedIdentity/userAssignedIdentities",
}

var (
	resourceIDPattern = regexp.MustCompile(
		`(?i)^/subscriptions/[^/]+/resourceGroups/([^/]+)/providers/([^/]+/[^/]+)/(.+)$`)
	groupIDPattern     = regexp.MustCompile(`(?i)^/subscriptions/[^/]+/resourceGroups/([^/]+)$`)
	placeholderPattern = regexp.MustCompile(`<([a-z0-9-]+:)?[a-z]+/[^<> ]+>`)
)

// IgnoreIDCase compares resource IDs case-insensitively, because Azure returns them in any letter case.
var IgnoreIDCase = cmp.Comparer(func(a, b string) bool {
	return a == b || strings.HasPrefix(a, "/subscriptions/") && strings.HasPrefix(b, "/subscriptions/") &&
		strings.EqualFold(a, b)
})

// ExpandID returns the resource ID for shortID. It returns any other string, such as a full ID, unchanged.
func ExpandID(shortID string) string {
	group, relativeID, hasGroup := strings.Cut(shortID, ":")
	if !hasGroup {
		group, relativeID = Group, shortID
	}
	typeKey, name, _ := strings.Cut(relativeID, "/")
	if typeKey == "group" {
		return armsim.GroupID(name)
	}
	if resourceType, isKnown := resourceTypes[typeKey]; isKnown {
		return armsim.ID(group, resourceType, name)
	}
	return shortID
}

// ShortenID is the inverse of ExpandID. It returns path unchanged if its type has no short form.
func ShortenID(path string) string {
	if match := groupIDPattern.FindStringSubmatch(path); match != nil {
		return "group/" + match[1]
	}
	if match := resourceIDPattern.FindStringSubmatch(path); match != nil {
		for typeKey, resourceType := range resourceTypes {
			if strings.EqualFold(resourceType, match[2]) {
				return strings.TrimPrefix(strings.ToLower(match[1])+":", Group+":") + typeKey + "/" + match[3]
			}
		}
	}
	return path
}

// ExpandPlaceholders returns template with each <short ID> replaced by the resource ID.
func ExpandPlaceholders(template string) string {
	return placeholderPattern.ReplaceAllStringFunc(template, func(placeholder string) string {
		if id := ExpandID(strings.Trim(placeholder, "<>")); strings.HasPrefix(id, "/") {
			return id
		}
		return placeholder
	})
}

// FormatRequest returns request as "PUT nic/web01", "POST vm/web/start" or, for the tags API, "TAG vm/web".
func FormatRequest(request armsim.Request) string {
	if target, isTagRequest := strings.CutSuffix(request.Path, TagsPath); isTagRequest {
		return "TAG " + ShortenID(target)
	}
	return request.Method + " " + ShortenID(request.Path)
}
