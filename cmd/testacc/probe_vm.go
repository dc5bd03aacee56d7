package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
)

// The names of the probe VM's resources.
const (
	primaryNICName   = "probe-primary"
	secondaryNICName = "probe-secondary"
	osDiskName       = "probe-os"
)

const (
	dataDisksPath     = "properties.storageProfile.dataDisks"
	nicsPath          = "properties.networkProfile.networkInterfaces"
	patchSettingsPath = "properties.osProfile.linuxConfiguration.patchSettings"
)

// buildNestedBody returns a body that has only value, at the dotted path.
func buildNestedBody(path string, value any) arm.Doc {
	key, rest, isNested := strings.Cut(path, ".")
	if isNested {
		value = buildNestedBody(rest, value)
	}
	return arm.Doc{key: value}
}

// buildNICReferences returns the networkInterfaces of a VM. The first of nicNames is the primary NIC.
func (p *prober) buildNICReferences(nicNames ...string) (references []arm.Doc) {
	for index, name := range nicNames {
		references = append(references, arm.Doc{
			"id": p.formatID(nicType, name), "properties": arm.Doc{"primary": index == 0, "deleteOption": "Delete"},
		})
	}
	return references
}

// createVM creates the VM that the probes share, and returns its ID. It is zonal, as Premium SSD v2 requires.
func (p *prober) createVM(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	publicKey, err := generatePublicKey()
	if err != nil {
		return "", err
	}
	if _, err := p.createNIC(ctx, primaryNICName); err != nil {
		return "", err
	}
	id := p.formatID(vmType, "probe")
	publicKeys := []arm.Doc{{"path": "/home/azureuser/.ssh/authorized_keys", "keyData": publicKey}}
	return id, p.createResource(ctx, id, arm.Doc{"zones": []string{p.zone}, "properties": arm.Doc{
		"hardwareProfile": arm.Doc{"vmSize": p.smallSize},
		"networkProfile":  arm.Doc{"networkInterfaces": p.buildNICReferences(primaryNICName)},
		"storageProfile": arm.Doc{
			"imageReference": arm.Doc{
				"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server", "version": "latest",
			},
			"osDisk": arm.Doc{"name": osDiskName, "createOption": "FromImage", "deleteOption": "Delete"},
		},
		"osProfile": arm.Doc{"computerName": "probe", "adminUsername": "azureuser", "linuxConfiguration": arm.Doc{
			"disablePasswordAuthentication": true,
			"ssh":                           arm.Doc{"publicKeys": publicKeys},
		}},
	}})
}

// patchVM sets value at the dotted path of the probe VM, and returns the VM as read afterwards.
func (p *prober) patchVM(ctx context.Context, path string, value any) (arm.Doc, error) {
	id, err := p.ensureVM()
	if err != nil {
		return nil, err
	}
	_, err = p.client.Write(ctx, azure.Request{Method: http.MethodPatch, Path: id, Body: buildNestedBody(path, value)})
	if err != nil {
		return nil, err
	}
	return p.getResource(ctx, id)
}

// deallocateVM deallocates the probe VM, which has no effect if it is already deallocated.
func (p *prober) deallocateVM(ctx context.Context) error {
	id, err := p.ensureVM()
	if err != nil {
		return err
	}
	_, err = p.client.Invoke(ctx, id, "deallocate")
	return err
}

func (p *prober) probeStatusOnlyList(ctx context.Context) (finding, error) {
	id, err := p.ensureVM()
	if err != nil {
		return finding{}, err
	}
	item, err := p.findListItem(ctx, p.formatProviderPath(vmType), url.Values{"statusOnly": {"true"}}, id)
	if item == nil {
		return finding{answer: "The list does not have the new VM yet."}, err
	}
	hasPowerState := slices.ContainsFunc(arm.GetArray(item, "properties.instanceView.statuses"), func(status any) bool {
		return strings.HasPrefix(arm.GetString(status, "code"), "PowerState/")
	})
	return finding{
		answer: fmt.Sprintf("The keys %v and the properties %v. Power state: %s", slices.Sorted(maps.Keys(item)),
			slices.Sorted(maps.Keys(arm.GetObject(item, "properties"))), formatYesNo(hasPowerState)),
		isUnexpected: !hasPowerState,
	}, nil
}

func (p *prober) probePatchSettingRemoval(ctx context.Context) (finding, error) {
	const key = "automaticByPlatformSettings"
	settings := arm.Doc{"patchMode": "AutomaticByPlatform", key: arm.Doc{"rebootSetting": "Never"}}
	if _, err := p.patchVM(ctx, patchSettingsPath, settings); err != nil {
		return finding{}, err
	}
	vm, err := p.patchVM(ctx, patchSettingsPath, arm.Doc{"patchMode": "ImageDefault", key: nil})
	if err != nil {
		return describeRejection(err, true)
	}
	return finding{answer: formatYesNo(arm.Get(vm, patchSettingsPath+"."+key) == nil)}, nil
}

func (p *prober) probeIdentityReplacement(ctx context.Context) (finding, error) {
	oldID, newID := p.formatID(identityType, "probe-old"), p.formatID(identityType, "probe-new")
	if err := errors.Join(
		p.createResource(ctx, oldID, arm.Doc{}),
		p.createResource(ctx, newID, arm.Doc{}),
	); err != nil {
		return finding{}, err
	}
	patchIdentities := func(identities arm.Doc) (arm.Doc, error) {
		return p.patchVM(ctx, "identity", arm.Doc{"type": "UserAssigned", "userAssignedIdentities": identities})
	}
	if _, err := patchIdentities(arm.Doc{oldID: arm.Doc{}}); err != nil {
		return finding{}, err
	}
	vm, err := patchIdentities(arm.Doc{oldID: nil, newID: arm.Doc{}})
	if err != nil {
		return describeRejection(err, true)
	}
	assignedIDs := slices.Collect(maps.Keys(arm.GetObject(vm, "identity.userAssignedIdentities")))
	isReplaced := len(assignedIDs) == 1 && strings.EqualFold(assignedIDs[0], newID)
	return finding{formatYesNo(isReplaced), !isReplaced}, nil
}

// attachNewDisk creates a disk with skuName, makes it the probe VM's only data disk, and returns the VM.
func (p *prober) attachNewDisk(ctx context.Context, skuName string, lun int) (arm.Doc, error) {
	id, disk := p.formatID(diskType, fmt.Sprint("probe-data", lun)), buildEmptyDisk(skuName)
	disk["zones"] = []string{p.zone}
	if err := p.createResource(ctx, id, disk); err != nil {
		return nil, err
	}
	return p.patchVM(ctx, dataDisksPath, []arm.Doc{
		{"lun": lun, "createOption": "Attach", "caching": "None", "managedDisk": arm.Doc{"id": id}},
	})
}

func (p *prober) probeDataDiskWriteBack(ctx context.Context) (finding, error) {
	vm, err := p.attachNewDisk(ctx, "PremiumV2_LRS", 0)
	if err != nil {
		return finding{}, err
	}
	dataDisks := arm.GetArray(vm, dataDisksPath)
	if _, err := p.patchVM(ctx, dataDisksPath, dataDisks); err != nil {
		return describeRejection(err, false)
	}
	hasIOPS := slices.ContainsFunc(dataDisks, func(disk any) bool { return arm.Get(disk, "diskIOPSReadWrite") != nil })
	return finding{answer: "Yes. The entry has diskIOPSReadWrite: " + formatYesNo(hasIOPS)}, nil
}

func (p *prober) probeDataDiskDetach(ctx context.Context) (finding, error) {
	if _, err := p.attachNewDisk(ctx, "Standard_LRS", 1); err != nil {
		return finding{}, err
	}
	vm, err := p.patchVM(ctx, dataDisksPath, []arm.Doc{})
	if err != nil {
		return describeRejection(err, true)
	}
	isDetached := len(arm.GetArray(vm, dataDisksPath)) == 0
	return finding{formatYesNo(isDetached), !isDetached}, nil
}

func (p *prober) probeNICETag(ctx context.Context) (finding, error) {
	id, err := p.createNIC(ctx, secondaryNICName)
	if err != nil {
		return finding{}, err
	}
	before, err := p.getResource(ctx, id)
	if err != nil {
		return finding{}, err
	}
	if err := p.setNICs(ctx, primaryNICName, secondaryNICName); err != nil {
		return finding{}, err
	}
	after, err := p.getResource(ctx, id)
	return finding{answer: formatYesNo(arm.GetString(before, "etag") != arm.GetString(after, "etag"))}, err
}

// setNICs deallocates the probe VM and replaces its NICs by nicNames.
func (p *prober) setNICs(ctx context.Context, nicNames ...string) error {
	if err := p.deallocateVM(ctx); err != nil {
		return err
	}
	_, err := p.patchVM(ctx, nicsPath, p.buildNICReferences(nicNames...))
	return err
}

func (p *prober) probeDetachedNIC(ctx context.Context) (finding, error) {
	for _, nicNames := range [][]string{{primaryNICName, secondaryNICName}, {primaryNICName}} {
		if err := p.setNICs(ctx, nicNames...); err != nil {
			return finding{}, err
		}
	}
	return p.checkRetained(ctx, p.formatID(nicType, secondaryNICName))
}

func (p *prober) probeSwappedOSDisk(ctx context.Context) (finding, error) {
	if err := p.deallocateVM(ctx); err != nil {
		return finding{}, err
	}
	const copyName = "probe-os-copy"
	originalID, copyID := p.formatID(diskType, osDiskName), p.formatID(diskType, copyName)
	diskCopy := buildNestedBody(
		"properties.creationData",
		arm.Doc{"createOption": "Copy", "sourceResourceId": originalID},
	)
	diskCopy["zones"] = []string{p.zone}
	if err := p.createResource(ctx, copyID, diskCopy); err != nil {
		return finding{}, err
	}
	osDisk := arm.Doc{"name": copyName, "managedDisk": arm.Doc{"id": copyID}}
	if _, err := p.patchVM(ctx, "properties.storageProfile.osDisk", osDisk); err != nil {
		return finding{}, err
	}
	return p.checkRetained(ctx, originalID)
}

func (p *prober) probeLockedCascade(ctx context.Context) (_ finding, err error) {
	vmID, err := p.ensureVM()
	if err != nil {
		return finding{}, err
	}
	nicID := p.formatID(nicType, primaryNICName)
	lockID := nicID + "/providers/" + lockType + "/probe"
	// A remaining lock would block the resource group's deletion, so no signal interrupts its creation or deletion.
	lockCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*operationTimeout)
	defer cancel()
	lock := buildNestedBody("properties.level", "CanNotDelete")
	outcome, err := p.client.Write(lockCtx, azure.Request{Method: http.MethodPut, Path: lockID, Body: lock})
	if outcome.Accepted {
		defer func() {
			if _, deleteErr := p.client.Delete(lockCtx, lockID); deleteErr != nil {
				err = errors.Join(err, fmt.Errorf("%w. Run: az lock delete --ids %s", deleteErr, lockID))
			}
		}()
	}
	if azure.GetStatus(err) == http.StatusForbidden {
		return finding{answer: "Not observable here: the principal has no permission to create a lock."}, nil
	}
	if err != nil {
		return finding{}, err
	}
	_, err = p.client.Delete(ctx, vmID)
	if azure.HasCode(err, "ScopeLocked") {
		return finding{answer: "Yes, the VM's delete fails with ScopeLocked."}, nil
	}
	if err != nil {
		return finding{}, err
	}
	result, err := p.checkRetained(ctx, nicID)
	return finding{answer: result.answer}, err
}
