package compute

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

var sizeOption = option.Option{
	Name:        "vm_size",
	Path:        virtualmachine.SizePath,
	Disruption:  option.Restart,
	EncodeValue: func(value any, _ option.Scope) (any, error) { return strings.TrimSpace(arm.FormatScalar(value)), nil },
	Help: "The size, such as `Standard_D2s_v5`. Required at creation. A size that the VM's current hardware " +
		"does not offer needs deallocation.",
}

var allowReimage = option.Option{
	Name: "allow_reimage", Type: args.Bool, Default: false,
	Help: "Allow resizing a VM with an ephemeral OS disk, which erases that disk.",
}

// A sizeEntry is one item of a vmSizes list.
type sizeEntry struct {
	Name string
	// MaxDataDiskCount is 0 if it is unknown.
	MaxDataDiskCount int
}

// A sizeList is the result of a vmSizes request. It is empty if that failed.
type sizeList []sizeEntry

// listSizes returns the vmSizes list under parentPath, which is a location or a VM.
func listSizes(p *scope.Planner, parentPath string) (sizeList, cache.Response) {
	return p.Reader.RunQuery(cache.Query[sizeList]{
		Path: parentPath + "/vmSizes", Advisory: true, Reusable: parentPath != p.ID.String(),
		AddItem: func(sizes *sizeList, item json.RawMessage) {
			var size sizeEntry
			_ = json.Unmarshal(item, &size) // A field of another type counts as missing.
			*sizes = append(*sizes, size)
		},
	})
}

// find returns the entry of the size name, or the zero entry.
func (l sizeList) find(name string) sizeEntry {
	if index := slices.IndexFunc(
		l,
		func(size sizeEntry) bool { return strings.EqualFold(size.Name, name) },
	); index >= 0 {
		return l[index]
	}
	return sizeEntry{}
}

// excludes reports whether the list proves that the size name is not offered. An entry without a name could be it.
func (l sizeList) excludes(name string) bool {
	return len(l) > 0 && !slices.ContainsFunc(l,
		func(size sizeEntry) bool { return size.Name == "" || strings.EqualFold(size.Name, name) })
}

// getLocationPath returns the path of Compute's catalog for the VM's subscription and region.
func getLocationPath(p *scope.Planner) string {
	return "/subscriptions/" + p.ID.Subscription + "/providers/Microsoft.Compute/locations/" + p.Location
}

// findRegionalSize returns the size name, which the SKU list does not have, from the region's vmSizes list.
// It reports a size or a region that does not exist.
func findRegionalSize(p *scope.Planner, name string) sizeEntry {
	sizes, response := listSizes(p, getLocationPath(p))
	if p.IsCreating() && response.LocationNotFound {
		p.Builder.SetRootCause("location: Azure has no region %s for this subscription. `az account list-locations "+
			"-o table` lists them.", p.Location)
	}
	if !sizes.excludes(name) {
		return sizes.find(name)
	}
	names := make([]string, len(sizes))
	for index, size := range sizes {
		names[index] = size.Name
	}
	hint := ""
	if closest, found := args.FindClosestName(names, name); found {
		hint = " Did you mean " + closest + "?"
	}
	p.Builder.AddError("vm_size: %s has no size %s.%s `az vm list-skus --location %[1]s -o table` lists the sizes.",
		p.Location, name, hint)
	return sizeEntry{}
}

// validateDataDiskCount reports more data disks in planned than its size supports. maxCount is 0 if it is not known yet.
func validateDataDiskCount(p *scope.Planner, planned arm.Doc, maxCount int) {
	size, diskCount := arm.GetString(planned, virtualmachine.SizePath),
		len(arm.GetArray(planned, virtualmachine.DataDisksPath))
	isResized := p.Builder.FindWriteStep(p.ID).FindChange(virtualmachine.SizePath) != nil
	if !isResized && diskCount <= len(arm.GetArray(p.VM, virtualmachine.DataDisksPath)) {
		return
	}
	if maxCount == 0 && !p.IsCreating() {
		sizes, _ := listSizes(p, p.ID.String())
		maxCount = sizes.find(size).MaxDataDiskCount
	}
	if maxCount > 0 && diskCount > maxCount {
		p.Builder.AddError("The VM would have %d data disks, but size %s supports at most %d. Choose a larger "+
			"vm_size or fewer data_disks.", diskCount, size, maxCount)
	}
}

// classifyResizeDisruption sets the Disruption of change, which gives the existing VM a size.
func classifyResizeDisruption(p *scope.Planner, change *plan.Change) {
	// A resent size restarts the VM too: after a failure, it may run on another size than its body shows.
	change.Disruption = option.Restart
	if virtualmachine.IsEphemeral(p.VM) && !p.Values.GetBool(allowReimage.Name) {
		p.Builder.AddDriftError(plan.Drift{
			Option: change.Option, Desired: change.After, Actual: cmp.Or(change.Before, any("unknown after a failure")),
			Reason: "a resize wipes this VM's ephemeral OS disk, so set allow_reimage: true to accept that",
		})
	}
	size := arm.FormatScalar(change.Value)
	if available, _ := listSizes(p, p.ID.String()); !available.excludes(size) {
		return
	}
	if virtualmachine.GetPowerState(p.VM) != virtualmachine.Deallocated {
		change.Disruption = option.Deallocate
	}
	validateSetIsDeallocated(p, size)
}

// validateSetIsDeallocated reports the other allocated members of the VM's availability set.
// They keep the whole set on hardware that does not offer size.
func validateSetIsDeallocated(p *scope.Planner, size string) {
	setID := arm.ParseIDOrZero(arm.GetString(p.VM, virtualmachine.AvailabilitySetPath))
	var names []string
	for _, member := range arm.ListReferenceIDs(arm.Get(p.Reader.GetResource(setID), "properties.virtualMachines")) {
		id := arm.ParseIDOrZero(member)
		if id.IsZero() || id.Equal(p.ID) {
			continue
		}
		state := virtualmachine.GetPowerState(p.Reader.GetBody(cache.NewExpandedRequest(id, "instanceView")))
		if state == virtualmachine.Running || state == virtualmachine.Stopped {
			names = append(names, id.Name)
		}
	}
	if len(names) > 0 {
		p.Builder.AddError("vm_size: the hardware of %s does not offer %s, and Azure moves a set only while all its "+
			"VMs are deallocated. Deallocate %s in an earlier task with allocated: false, or choose another size.",
			setID.FormatLabel(), size, strings.Join(names, ", "))
	}
}
