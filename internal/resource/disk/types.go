package disk

import (
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
)

// Types are the disk types that the SDK knows. Azure adds others.
var Types = option.ListEnumValues(armcompute.PossibleDiskStorageAccountTypesValues())

// ValidateType returns an error unless skuName is one of Types or could be a newer one, such as PremiumV2_ZRS.
func ValidateType(skuName string) error {
	families := []string{"standard", "standardssd", "premium", "ultrassd"}
	versionedFamily, redundancy, _ := strings.Cut(strings.ToLower(skuName), "_")
	family := strings.TrimRight(versionedFamily, "v0123456789")
	_, isSimilar := args.FindClosestName(families, family)
	if isSimilar && !arm.ContainsFold(families, family) ||
		!arm.ContainsFold([]string{"lrs", "zrs", "grs"}, redundancy) {
		return fmt.Errorf("%q is not a disk type: use one of %s", skuName, strings.Join(Types, ", "))
	}
	return nil
}
