package arm

// The resource types that the modules read or write.
const (
	ResourceGroup      = "Microsoft.Resources/resourceGroups"
	VirtualMachine     = "Microsoft.Compute/virtualMachines"
	Extension          = "Microsoft.Compute/virtualMachines/extensions"
	RunCommand         = "Microsoft.Compute/virtualMachines/runCommands"
	Disk               = "Microsoft.Compute/disks"
	DiskAccess         = "Microsoft.Compute/diskAccesses"
	DiskEncryptionSet  = "Microsoft.Compute/diskEncryptionSets"
	Snapshot           = "Microsoft.Compute/snapshots"
	Image              = "Microsoft.Compute/images"
	GalleryImage       = "Microsoft.Compute/galleries/images"
	GalleryVersion     = "Microsoft.Compute/galleries/images/versions"
	GalleryApplication = "Microsoft.Compute/galleries/applications/versions"
	AvailabilitySet    = "Microsoft.Compute/availabilitySets"
	ScaleSet           = "Microsoft.Compute/virtualMachineScaleSets"
	ProximityGroup     = "Microsoft.Compute/proximityPlacementGroups"
	CapacityGroup      = "Microsoft.Compute/capacityReservationGroups"
	HostGroup          = "Microsoft.Compute/hostGroups"
	Host               = "Microsoft.Compute/hostGroups/hosts"
	NIC                = "Microsoft.Network/networkInterfaces"
	PublicIP           = "Microsoft.Network/publicIPAddresses"
	PublicIPPrefix     = "Microsoft.Network/publicIPPrefixes"
	CustomIPPrefix     = "Microsoft.Network/customIpPrefixes"
	SecurityGroup      = "Microsoft.Network/networkSecurityGroups"
	ApplicationGroup   = "Microsoft.Network/applicationSecurityGroups"
	VirtualNetwork     = "Microsoft.Network/virtualNetworks"
	Subnet             = "Microsoft.Network/virtualNetworks/subnets"
	RouteTable         = "Microsoft.Network/routeTables"
	NATGateway         = "Microsoft.Network/natGateways"
	EndpointPolicy     = "Microsoft.Network/serviceEndpointPolicies"
	LoadBalancer       = "Microsoft.Network/loadBalancers"
	LoadBalancerPool   = "Microsoft.Network/loadBalancers/backendAddressPools"
	GatewayPool        = "Microsoft.Network/applicationGateways/backendAddressPools"
	Identity           = "Microsoft.ManagedIdentity/userAssignedIdentities"
	StorageAccount     = "Microsoft.Storage/storageAccounts"
	KeyVault           = "Microsoft.KeyVault/vaults"
	Schedule           = "Microsoft.DevTestLab/schedules"
)

// TypeInfo holds the facts about one resource type that the engine needs.
type TypeInfo struct {
	// DisplayName is the type's name in messages.
	DisplayName string
	// UsesPatch is true if an update is a PATCH of the changed paths. Otherwise it is a PUT of the whole body.
	UsesPatch bool
	// IsNumerous is true if a fleet has one or more for each entry, so that a list can replace reads by name.
	IsNumerous bool
	// IsGlobal is true if a resource in any region may refer to it.
	IsGlobal bool
	// AcceptsLatest is true if the name "latest" stands for the parent's newest child.
	AcceptsLatest bool
	// ParentListPath is where the parent's body lists it, if a reference to it is validated there.
	ParentListPath string
	// StatusProperty is the property that a read by name expands and that lists omit.
	StatusProperty string
	// StatusListParameter makes the subscription's list return StatusProperty, and
	// StatusMarker is text that only an item with a complete status contains.
	StatusListParameter, StatusMarker string
	// InlinedReferences maps each reference that $expand replaces with a whole body to its type. The key is property names joined by "/".
	InlinedReferences map[string]string
	// ItemIdentityPath, within an array item, distinguishes two items that had the same key at different times.
	ItemIdentityPath string
	// UnwritableItemFields maps an array's path to the fields that its items have in a response and not in a PATCH.
	UnwritableItemFields map[string][]string
	// ExternalFailures are prefixes of the failure codes that are unrelated to the resource's own settings.
	ExternalFailures []string

	nameRule *nameRule
}

var typeTable = map[string]*TypeInfo{
	ResourceGroup: {DisplayName: "resource group", UsesPatch: true, IsGlobal: true, nameRule: &groupName},
	VirtualMachine: {
		DisplayName: "VM", UsesPatch: true, IsNumerous: true, nameRule: &shortName,
		StatusProperty: "instanceView", StatusListParameter: "statusOnly", StatusMarker: "PowerState",
		// Azure rejects these with PropertyChangeNotAllowed even if they are unchanged.
		UnwritableItemFields: map[string][]string{
			"properties.storageProfile.dataDisks": {"diskIOPSReadWrite", "diskMBpsReadWrite"},
		},
		ItemIdentityPath: "managedDisk.id", ExternalFailures: []string{"VMExtension", "VMAgent"},
	},
	Extension:          {DisplayName: "extension"},
	RunCommand:         {DisplayName: "run command"},
	Disk:               {DisplayName: "disk", UsesPatch: true, IsNumerous: true, nameRule: &standardName},
	DiskAccess:         {DisplayName: "disk access"},
	DiskEncryptionSet:  {DisplayName: "disk encryption set"},
	Snapshot:           {DisplayName: "snapshot", UsesPatch: true, nameRule: &standardName},
	Image:              {DisplayName: "image"},
	GalleryImage:       {DisplayName: "gallery image", IsGlobal: true},
	GalleryVersion:     {DisplayName: "gallery image version", IsGlobal: true, AcceptsLatest: true},
	GalleryApplication: {DisplayName: "gallery application version", IsGlobal: true, AcceptsLatest: true},
	AvailabilitySet:    {DisplayName: "availability set", UsesPatch: true, nameRule: &standardName},
	ScaleSet:           {DisplayName: "scale set"},
	ProximityGroup:     {DisplayName: "proximity placement group"},
	CapacityGroup:      {DisplayName: "capacity reservation group"},
	HostGroup:          {DisplayName: "host group"},
	Host:               {DisplayName: "dedicated host"},
	NIC: {
		DisplayName: "NIC",
		IsNumerous:  true,
		nameRule:    &standardName,
		InlinedReferences: map[string]string{
			"ipConfigurations/publicIPAddress": PublicIP,
			"networkSecurityGroup":             SecurityGroup,
		},
	},
	PublicIP:         {DisplayName: "public IP", IsNumerous: true, nameRule: &standardName},
	PublicIPPrefix:   {DisplayName: "public IP prefix", nameRule: &standardName},
	CustomIPPrefix:   {DisplayName: "custom IP prefix"},
	SecurityGroup:    {DisplayName: "security group", IsNumerous: true, nameRule: &standardName},
	ApplicationGroup: {DisplayName: "application security group"},
	VirtualNetwork:   {DisplayName: "virtual network", nameRule: &shortName},
	Subnet:           {DisplayName: "subnet", nameRule: &standardName},
	RouteTable:       {DisplayName: "route table"},
	NATGateway:       {DisplayName: "NAT gateway"},
	EndpointPolicy:   {DisplayName: "service endpoint policy"},
	LoadBalancer:     {DisplayName: "load balancer", nameRule: &standardName},
	LoadBalancerPool: {DisplayName: "load balancer pool", ParentListPath: "properties.backendAddressPools"},
	GatewayPool:      {DisplayName: "application gateway pool", ParentListPath: "properties.backendAddressPools"},
	Identity:         {DisplayName: "managed identity", IsGlobal: true},
	StorageAccount:   {DisplayName: "storage account"},
	KeyVault:         {DisplayName: "key vault"},
	Schedule:         {DisplayName: "schedule"},
}

var unknownType = TypeInfo{DisplayName: "resource"}

// GetTypeInfo returns the table's row for the ID's type, or defaults for an unknown type.
func (id ID) GetTypeInfo() *TypeInfo {
	if _, info, known := Lookup(typeTable, id.Type); known {
		return info
	}
	return &unknownType
}

// GetDisplayType returns the name of the ID's type in messages.
func (id ID) GetDisplayType() string { return id.GetTypeInfo().DisplayName }

// FormatLabel returns the resource's name in messages, such as "NIC web01".
func (id ID) FormatLabel() string { return id.GetDisplayType() + " " + id.Name }
