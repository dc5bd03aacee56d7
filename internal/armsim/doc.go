// Package armsim simulates Azure Resource Manager and its authentication, over HTTPS on loopback.
// It stores resources, and rejects the requests that Azure rejects.
//
//	sim := armsim.New(t) // or Start and Close
//	err := sim.AddGroup("web", "eastus")
//	cmd.Env = append(cmd.Env, sim.Env()...)
//	…
//	vm, err := sim.Get(armsim.VMID("web", "web1") + "?$expand=instanceView")
//	writes := sim.Writes()
//
// # Seeding
//
// [Server.Get], [Server.Put], [Server.Patch], [Server.Post], [Server.Delete] and [Server.Edit] are the direct API.
// They validate like any request, but complete synchronously, are not logged, and ignore faults, rate limits and
// permissions. They return an [*Error]; see [GetErrorCode]. [Server.Begin] and [Server.StallVM] leave an operation in
// progress. [Server.AddVM] creates a VM with its attached resources, and [Server.AddImage] an image of any kind.
// [Server.Seed] stores a body without validation, and [Server.Load] applies a seed file. [Settings] holds latency, page
// size, operation timings, throttling, quota, capacity, size restrictions, locks, policies and unregistered providers.
// POST simulateEviction evicts a Spot VM, and POST deallocate?hibernate=true hibernates a VM.
//
// # Authentication
//
// [Server.Env] authenticates with a secret and every permission. [Server.AddPrincipal] adds other credentials and
// grants; see also [Server.ManagedIdentityEnv], [Server.GitHubEnv], [Server.PipelinesEnv] and [Server.Token].
// The tenant is [Tenant], or adfs.
//
// # Inspection
//
// [Server.Requests], [Server.ARMRequests] and [Server.Writes] return the log, and [CountRounds] counts its round
// trips. [Server.IDs] and [Server.Snapshot] return the resources, and [Server.GetVMState] a VM's internal state.
// A request without a route gets 501 [NoRoute], and fails a test that used [New].
//
// # Fault injection
//
// [Server.Inject] makes selected requests fail. [Server.Before] and [Server.OnResponse] run a test's own
// code around each request, to edit a resource between a read and a write, drop a field, or kill the client.
//
// # Catalog
//
// sizes.go lists the size families and their capabilities. A running VM can be resized within its hardware, and
// otherwise needs deallocation. The marketplace has common Ubuntu, Debian, RHEL, SLES and Windows Server images, such
// as Canonical:ubuntu-24_04-lts:server and MicrosoftWindowsServer:WindowsServer:2022-datacenter-g2, and one with
// a plan, fortinet:fortinet_fortigate-vm_v5:fortinet_fg-vm_payg. The region eastus has zones; westus has none.
//
// # Extending
//
// A resource type, an action or a route is declared in a file of its own, and listed in registry.go.
//
// # Differences from Azure
//
// Where Azure's behavior is not documented, the simulator uses the one that is worse for a client: a PUT of a VM loses
// the tags and data disks that it omits, a null reference in a PATCH is ignored, and a resource with an operation in
// progress rejects every other write. The codes of some rare errors are its own. It validates the members of the
// types in model.go against the SDK's models; other bodies are stored as sent.
package armsim
