package disk

import (
	"testing"

	"azure_rm_vm/tests/assert"
)

func TestValidateTypeAcceptsNewerTypesAndRejectsMisspellings(t *testing.T) {
	for _, skuName := range append([]string{"PremiumV2_ZRS", "PremiumV3_LRS", "Archive_LRS"}, Types...) {
		assert.RequireNoError(t, ValidateType(skuName))
	}
	for _, skuName := range []string{"Premium", "Premum_LRS", "Premium_LSR", "Standard-LRS", "1"} {
		assert.ErrorContains(t, ValidateType(skuName), skuName, "Premium_LRS")
	}
}
