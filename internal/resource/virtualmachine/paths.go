package virtualmachine

// The paths of a VM's size and attached resources.
const (
	SizePath           = "properties.hardwareProfile.vmSize"
	DiskControllerPath = "properties.storageProfile.diskControllerType"
	NICsPath           = "properties.networkProfile.networkInterfaces"
	ImagePath          = "properties.storageProfile.imageReference"
	OSDiskPath         = "properties.storageProfile.osDisk"
	DataDisksPath      = "properties.storageProfile.dataDisks"
)

// The paths of a VM's guest settings.
const (
	OSProfilePath       = "properties.osProfile"
	ComputerNamePath    = OSProfilePath + ".computerName"
	UsernamePath        = OSProfilePath + ".adminUsername"
	PasswordPath        = OSProfilePath + ".adminPassword"
	SecretsPath         = OSProfilePath + ".secrets"
	AllowExtensionsPath = OSProfilePath + ".allowExtensionOperations"
	LinuxPath           = OSProfilePath + ".linuxConfiguration"
	KeyOnlyPath         = LinuxPath + ".disablePasswordAuthentication"
	PublicKeysPath      = LinuxPath + ".ssh.publicKeys"
	WindowsPath         = OSProfilePath + ".windowsConfiguration"
	AutoUpdatesPath     = WindowsPath + ".enableAutomaticUpdates"
)

// The paths of a VM's platform settings.
const (
	SecurityTypePath   = "properties.securityProfile.securityType"
	UEFIPath           = "properties.securityProfile.uefiSettings"
	HostEncryptionPath = "properties.securityProfile.encryptionAtHost"
	UltraSSDPath       = "properties.additionalCapabilities.ultraSSDEnabled"
	HibernationPath    = "properties.additionalCapabilities.hibernationEnabled"
	PriorityPath       = "properties.priority"
	LicensePath        = "properties.licenseType"
	FaultDomainPath    = "properties.platformFaultDomain"
)

// The paths of the IDs that place a VM.
const (
	AvailabilitySetPath = "properties.availabilitySet.id"
	ScaleSetPath        = "properties.virtualMachineScaleSet.id"
	ProximityGroupPath  = "properties.proximityPlacementGroup.id"
	CapacityGroupPath   = "properties.capacityReservation.capacityReservationGroup.id"
	HostPath            = "properties.host.id"
	HostGroupPath       = "properties.hostGroup.id"
)

// PlacementPaths lists those paths. Compute removes such a reference for a null ID, and may ignore a null reference.
var PlacementPaths = []string{AvailabilitySetPath, ScaleSetPath, ProximityGroupPath, CapacityGroupPath, HostPath,
	HostGroupPath}
