package armsim

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// DefaultRegion is the location of a group that is created without one.
const DefaultRegion = "eastus"

// SSHKey is a public key that Azure accepts.
const SSHKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g armsim"

// AddGroup creates a resource group in the default subscription. An empty location means DefaultRegion.
func (s *Server) AddGroup(name, location string) error {
	_, err := s.Put(GroupID(name), Object{"location": cmp.Or(location, DefaultRegion)})
	return err
}

// Seed stores body, such as a recorded response, under its "id" without validation, and returns that ID.
// A missing group or subscription is created, and referenced resources need not exist. A VM gets its
// power state from its instance view. Properties missing from the SDK are added to NewProperties.
func (s *Server) Seed(body any) (string, error) {
	o, err := toObject(body)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id := parseID(Qualify(getString(o, "id")))
	if s.findKind(id) == nil {
		return "", fmt.Errorf("cannot seed %q: the body's id must name a resource of a type that the simulator stores",
			getString(o, "id"))
	}
	if model := models[s.findKind(id).name]; model != nil {
		// Only the unknown names matter here. A seeded value may be one that no request could send.
		_, _ = normalizeValue(cloneObject(o), model, "", func(name string) bool {
			s.settings.NewProperties = append(s.settings.NewProperties, name)
			return true
		})
	}
	s.seedResource(id, o)
	return id.String(), nil
}

func (s *Server) seedResource(id resourceID, body Object) {
	k := s.findKind(id)
	group := s.ensureGroup(id.getSubscription(), id.getGroup(),
		cmp.Or(normalizeRegion(getString(body, "location")), DefaultRegion))
	r := cmp.Or(s.findResource(id.String()), &resource{id: id, kind: k})
	body["id"] = id.String()
	setDefaults(body, Object{"name": id.getName(), "type": k.name, "location": group["location"],
		"properties.provisioningState": "Succeeded"})
	if k.name == typeVM {
		r.runtime = buildSeededRuntime(body)
		deletePaths(body, "properties.instanceView")
	}
	assignChildIDs(k, body)
	s.saveResource(r, body)
	if k.isNetwork() && r.getETag() == "" {
		r.updateETag()
	}
}

func buildSeededRuntime(vm Object) *vmRuntime {
	view := getObject(vm, "properties.instanceView")
	m := &vmRuntime{power: Running, runningSize: getString(vm, sizePath),
		generation: getString(view, "hyperVGeneration"), seededView: view, changedAt: time.Now()}
	if hasValue(vm, osDiskPath+"."+entryDiskIDPath) && !hasValue(vm, osDiskPath+".diskSizeGB") {
		m.power = Deallocated
	}
	for _, entry := range getObjects(view, "statuses") {
		switch topic, state, _ := strings.Cut(getString(entry, "code"), "/"); topic {
		case "PowerState":
			m.power = state
		case "HibernationState":
			m.isHibernated = true
		case "OSState":
			m.osState = state
		}
	}
	m.agent.boot.power = m.power
	return m
}

// VM describes a virtual machine for AddVM. Only Group and Name are required.
type VM struct {
	Group, Name string
	// Location is used if the group must be created. The default is DefaultRegion.
	Location string
	// Size defaults to Standard_D2s_v3, or Standard_D2s_v5 with Settings.NewSubscription. Power defaults to Running.
	Size, Power string
	Tags        map[string]string
	// DataDisks holds the size in GB of the disk at each LUN from 0.
	DataDisks []int
	// Private omits the public IP and the security group.
	Private bool
	// ResourceName names the NIC, public IP and security group. The default is Name + "01".
	ResourceName string
	// Body is merged over the VM's body before it is sent.
	Body Object
}

// AddVM creates a Linux VM with an OS disk named like it, data disks NAME-datadisk-LUN, a NIC, a public IP
// and a security group that opens port 22, in subnet "default" of the group's network "vnet".
// It creates the group and network if they are missing, and returns the VM's ID.
func (s *Server) AddVM(vm VM) (string, error) {
	location, err := s.prepareGroup(vm)
	if err != nil {
		return "", err
	}
	if s.getSettings().NewSubscription {
		vm.Size = cmp.Or(vm.Size, "Standard_D2s_v5")
	}
	id := VMID(vm.Group, vm.Name)
	for _, body := range vm.buildBodies() {
		body["location"] = location
		if _, err := s.callDirect(http.MethodPut, getString(body, "id"), body, true); err != nil {
			return "", err
		}
	}
	if action := map[string]string{Stopped: "/powerOff", Deallocated: "/deallocate"}[vm.Power]; action != "" {
		return id, s.Post(id + action)
	}
	return id, nil
}

func (s *Server) prepareGroup(vm VM) (location string, err error) {
	s.mu.Lock()
	location = getString(s.ensureGroup(Subscription, vm.Group, normalizeRegion(cmp.Or(vm.Location, DefaultRegion))),
		"location")
	hasNetwork := s.findResource(NetworkID(vm.Group, "vnet")) != nil
	s.mu.Unlock()
	if !hasNetwork {
		_, err = s.Put(NetworkID(vm.Group, "vnet"), Object{"location": location, "properties": Object{
			"addressSpace": Object{"addressPrefixes": []any{"10.0.0.0/16"}},
			"subnets":      []any{Object{"name": "default", "properties": Object{"addressPrefix": "10.0.0.0/17"}}},
		}})
	}
	return location, err
}

// buildBodies returns the bodies to send, in order.
func (vm VM) buildBodies() []Object {
	name := cmp.Or(vm.ResourceName, vm.Name+"01")
	configuration := Object{"name": "default",
		"properties": Object{"subnet": newReference(SubnetID(vm.Group, "vnet", "default"))}}
	nic := Object{"id": NICID(vm.Group, name), "properties": Object{"ipConfigurations": []any{configuration}}}
	if vm.Private {
		return []Object{nic, vm.buildBody(nic)}
	}
	nsg := Object{"id": NSGID(vm.Group, name),
		"properties": Object{"securityRules": []any{Object{"name": "SSH", "properties": Object{
			"priority": 100, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
			"sourceAddressPrefix": "*", "sourcePortRange": "*", "destinationAddressPrefix": "*",
			"destinationPortRange": "22",
		}}}}}
	setValue(configuration, publicIPPath, PublicIPID(vm.Group, name))
	setValue(nic, "properties.networkSecurityGroup.id", nsg["id"])
	return []Object{newReference(PublicIPID(vm.Group, name)), nsg, nic, vm.buildBody(nic)}
}

func (vm VM) buildBody(nic Object) Object {
	disks := []any{}
	for lun, size := range vm.DataDisks {
		disks = append(disks, Object{"lun": lun, "name": fmt.Sprintf("%s-datadisk-%d", vm.Name, lun),
			"createOption": "Empty", "diskSizeGB": size})
	}
	body := newReference(VMID(vm.Group, vm.Name))
	setDefaults(body, Object{
		"tags":    vm.Tags,
		sizePath:  cmp.Or(vm.Size, "Standard_D2s_v3"),
		imagePath: Object{"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server", "version": "latest"},
		osDiskPath: Object{"name": vm.Name, "createOption": "FromImage",
			"managedDisk": Object{"storageAccountType": "Premium_LRS"}},
		osProfilePath: Object{"adminUsername": "azureuser", "linuxConfiguration": Object{
			"disablePasswordAuthentication": true,
			"ssh": Object{
				"publicKeys": []any{Object{"path": "/home/azureuser/.ssh/authorized_keys", "keyData": SSHKey}},
			},
		}},
		dataDisksPath: disks,
		nicsPath:      []any{Object{"id": nic["id"], "properties": Object{"primary": true}}},
	})
	return mergePatch(body, vm.Body)
}
