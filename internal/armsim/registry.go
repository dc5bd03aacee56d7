package armsim

import (
	"slices"
	"time"
)

// listKinds returns every resource type that the simulator stores.
func listKinds() []*kind {
	return []*kind{
		newVMKind(),
		newExtensionKind(),
		newRunCommandKind(),
		newScheduleKind(),
		newScaleSetKind(),
		newAvailabilitySetKind(),
		newPlacementKind(typeProximityGroup),
		newPlacementKind(typeHostGroup + "/hosts"),
		{name: typeHostGroup, newestVersion: computeVersion, inUseCode: "OperationNotAllowed"},
		{name: typeCapacityGroup, newestVersion: computeVersion, inUseCode: "OperationNotAllowed"},
		{name: typeCapacityGroup + "/capacityReservations", newestVersion: computeVersion},

		newDiskKind(),
		newSnapshotKind(),
		{name: typeDiskAccess, newestVersion: diskVersion, inUseCode: "OperationNotAllowed"},
		{name: typeRestorePointCollection, newestVersion: computeVersion},
		{name: typeRestorePointCollection + "/restorePoints", newestVersion: computeVersion},
		{name: typeDiskRestorePoint, newestVersion: diskVersion},
		{name: typeEncryptionSet, newestVersion: diskVersion, inUseCode: "OperationNotAllowed"},

		{name: typeImage, newestVersion: computeVersion},
		{name: typeGallery, newestVersion: galleryVersion},
		{name: typeGalleryImage, newestVersion: galleryVersion},
		{name: typeImageVersion, newestVersion: galleryVersion},
		{name: typeApplication, newestVersion: galleryVersion},
		{name: typeApplication + "/versions", newestVersion: galleryVersion},

		newNICKind(),
		newPublicIPKind(),
		newPrefixKind(),
		{name: typeCustomPrefix, newestVersion: networkVersion, inUseCode: "InUseCustomIpPrefixCannotBeDeleted"},
		newNSGKind(),
		{name: typeASG, newestVersion: networkVersion, inUseCode: "InUseApplicationSecurityGroupCannotBeDeleted"},

		newVirtualNetworkKind(),
		{name: typeNATGateway, newestVersion: networkVersion, inUseCode: "CannotDeleteNatGatewayAssociatedToSubnet"},
		{name: typeRouteTable, newestVersion: networkVersion, inUseCode: "InUseRouteTableCannotBeDeleted"},
		{name: typeEndpointPolicy, newestVersion: networkVersion},
		newLoadBalancerKind(),
		newGatewayKind(),

		{name: typeIdentity, prepare: prepareUserIdentity},
		newStorageAccountKind(),
		{name: typeVault},
	}
}

// listActions returns every action on a stored resource.
func listActions() []action {
	return slices.Concat(
		listVMActions(),
		listDiskActions(),
		listBootDiagnosticsActions(),
		listVirtualNetworkActions(),
	)
}

// listRoutes returns the ARM routes that no kind or action serves. The first match wins, also over a kind.
func listRoutes() []route {
	return slices.Concat(
		listGroupRoutes(),
		listProviderRoutes(),
		listLockRoutes(),
		listOperationRoutes(),
		listBatchRoutes(),
		listScaleSetMemberRoutes(),
		listSizeRoutes(),
		listImageRoutes(),
	)
}

// RecordedTimings returns timings like those recorded on Azure.
func RecordedTimings() map[Operation]Timing {
	newTiming := func(seconds int, retryAfter ...int) Timing {
		return Timing{Duration: time.Duration(seconds) * time.Second, RetryAfter: retryAfter}
	}
	return map[Operation]Timing{
		CreateVM: newTiming(37, 10, 35, 30), UpdateVM: newTiming(9), DeleteVM: newTiming(20, 10, 30),
		StartVM: newTiming(14), RestartVM: newTiming(14), PowerOffVM: newTiming(7), DeallocateVM: newTiming(30),

		StartAgent: newTiming(40), WriteExtension: newTiming(30), DeleteExtension: newTiming(30),
		WriteRunCommand: newTiming(10), DeleteRunCommand: newTiming(10),

		WriteDisk: newTiming(1, 2), DeleteDisk: newTiming(1),
		WriteSnapshot: newTiming(2, 2), DeleteSnapshot: newTiming(1),

		WritePublicIP: newTiming(2, 1), DeletePublicIP: newTiming(2, 10),
		WritePrefix: newTiming(2, 1), DeletePrefix: newTiming(2, 10),
		WriteNSG: newTiming(1, 1), DeleteNSG: newTiming(1, 1),

		WriteNetwork: newTiming(2, 3), DeleteNetwork: newTiming(2, 10),
		WriteLoadBalancer: newTiming(1), DeleteLoadBalancer: newTiming(2, 10),
	}
}
