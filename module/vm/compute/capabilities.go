package compute

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// validateSize reports what the size in planned cannot run, and returns its SKU. The SKU list is slow, so it
// is read only if the size or the VM's requirements change, and the result is the zero SKU otherwise.
func validateSize(p *scope.Planner, planned arm.Doc, source BootSource) virtualmachine.SKU {
	size, currentSize := arm.GetString(planned, virtualmachine.SizePath), arm.GetString(p.VM, virtualmachine.SizePath)
	if size == "" || p.Location == "" {
		return virtualmachine.SKU{}
	}
	getRequirements := func(vm arm.Doc, getResource func(arm.ID) arm.Doc) virtualmachine.Requirements {
		disks := virtualmachine.DiskResolver{GetDisk: getResource, IsWritten: p.Builder.HasWriteStep}
		return virtualmachine.GetRequirements(vm, disks, source.osDiskGB)
	}
	current, desired := getRequirements(p.VM, p.Reader.GetResource), getRequirements(planned, p.GetPlannedResource)
	desired.Architecture = source.architecture
	isNewSize := !strings.EqualFold(size, currentSize)
	if !isNewSize && current == desired {
		validateDataDiskCount(p, planned, 0)
		return virtualmachine.SKU{}
	}
	skus, response := p.Reader.RunQuery(virtualmachine.NewSKUQuery(p.ID.Subscription, p.Location))
	sku, currentSKU := skus.Find(size), skus.Find(currentSize)
	maxDataDisks := sku.GetMaxDataDiskCount()
	if isNewSize && sku.Name == "" && response.Status != cache.Unknown {
		maxDataDisks = findRegionalSize(p, size).MaxDataDiskCount
	}
	validateDataDiskCount(p, planned, maxDataDisks)

	desired.Generation = source.generation
	if !p.IsCreating() {
		current.Controller = cmp.Or(current.Controller, currentSKU.GetDefaultController())
		desired.Controller = cmp.Or(desired.Controller, current.Controller)
	}
	var messages, existingViolations []string
	if isNewSize {
		messages = sku.ListRestrictions(p.Location, desired.Zone)
		desired.Architecture = cmp.Or(desired.Architecture, currentSKU.GetArchitecture())
	} else {
		existingViolations = sku.ListViolations(current)
	}
	for _, message := range append(messages, sku.ListViolations(desired)...) {
		if !slices.Contains(existingViolations, message) {
			p.Builder.AddError("%s", message)
		}
	}
	if sku.ChangesResourceDisk(currentSKU) {
		validateResourceDiskChange(p, sku.Name,
			current.Controller == virtualmachine.SCSI && desired.Controller == virtualmachine.NVMe)
	}
	return sku
}

// validateResourceDiskChange reports a resize to size that adds or removes the temporary disk where Azure cannot.
func validateResourceDiskChange(p *scope.Planner, size string, convertsToNVMe bool) {
	const feature = "VMTempDiskResizePreview"
	subject := "Windows"
	switch {
	case convertsToNVMe:
		subject = "a conversion to NVMe"
	case p.OS != virtualmachine.Windows:
		return
	}
	if getFeatureState(p, feature) != "Registered" {
		p.Builder.AddError("vm_size: this VM cannot become a %s, as %s cannot move between sizes with and without a "+
			"temporary disk. Choose another size, or register the preview feature: `az feature register --namespace "+
			"Microsoft.Compute --name %s`.", size, subject, feature)
	}
}

// validateHostEncryption reports that planned enables encryption at host in a subscription without that feature.
func validateHostEncryption(p *scope.Planner, planned arm.Doc) {
	if !arm.IsTrue(planned, virtualmachine.HostEncryptionPath) || arm.IsTrue(p.VM, virtualmachine.HostEncryptionPath) {
		return
	}
	if state := getFeatureState(p, "EncryptionAtHost"); state != "" && state != "Registered" {
		p.Builder.AddError("security_profile.encryption_at_host: the subscription's feature EncryptionAtHost is %s. "+
			"Run `az feature register --namespace Microsoft.Compute --name EncryptionAtHost`, and wait until it is "+
			"Registered.", state)
	}
}

// getFeatureState returns the registration state of the Compute feature name in the VM's subscription, or "".
func getFeatureState(p *scope.Planner, name string) string {
	states, _ := p.Reader.RunQuery(virtualmachine.NewFeatureQuery(p.ID.Subscription))
	return states[strings.ToLower(name)]
}
