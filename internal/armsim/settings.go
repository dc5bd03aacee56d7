package armsim

import (
	"cmp"
	"time"
)

// The subscription, tenant and unrestricted service principal that every simulator starts with.
const (
	Subscription = "00000000-0000-0000-0000-000000000000"
	Tenant       = "11111111-1111-1111-1111-111111111111"
	ClientID     = "22222222-2222-2222-2222-222222222222"
	ClientSecret = "armsim~client.secret"
)

// Settings are the properties of the cloud that a test can change at any time, through Configure.
type Settings struct {
	// Latency delays every request over the network.
	Latency time.Duration
	// PageSize is the maximum number of items in a page of a list. The default is 50.
	PageSize int
	// EmptyFirstPage makes every list start with an empty page that has a nextLink.
	EmptyFirstPage bool
	// Timings holds the duration of each kind of operation. One without an entry ends immediately.
	Timings map[Operation]Timing
	// Throttle enforces ARM's, Compute's and Network's rate limits.
	Throttle bool
	// TimeScale speeds up operations, rate limits, NIC reservations and the delays in responses.
	// At any value but the default, 1, Retry-After is rounded up and Retry-After-Ms is exact.
	TimeScale float64
	// TokenLifetime is how long a new access token lasts. The default is an hour.
	TokenLifetime time.Duration
	// NICReservation is how long a failed VM create keeps its NICs from deletion. The default is 180 s.
	NICReservation time.Duration
	// CoreQuota limits the cores in each region of a subscription. Zero is no limit.
	CoreQuota int
	// NoCapacity lists the sizes whose allocation fails, after the request was accepted.
	NoCapacity []string
	// RestrictedSizes lists the sizes that are rejected with SkuNotAvailable.
	RestrictedSizes []string
	// RestrictedZones maps a size, such as Standard_D2s_v5, to the zones in which it is rejected with SkuNotAvailable.
	RestrictedZones map[string][]string
	// NewSubscription restricts the sizes of previous generations: the first B series, Av2, Fsv2, and D and E up to v4.
	NewSubscription bool
	// UltraSSDZones, if set, limits Ultra disks to VMs in these zones.
	UltraSSDZones []string
	// TempDiskResize registers the feature VMTempDiskResizePreview, which allows every change of temporary disk.
	TempDiskResize bool
	// Unregistered lists the providers, such as Microsoft.Compute, that reject writes until they are registered.
	Unregistered []string
	// NoEncryptionAtHost is a subscription without that feature, which rejects the property even when false.
	NoEncryptionAtHost bool
	// Locks holds management locks, by the ID of a subscription, group or resource.
	Locks map[string]LockLevel
	// Policy receives each body that is about to be stored. It may edit it, or deny the write by
	// returning a policy's name. It must not call the Server.
	Policy func(id string, body Object) (deniedBy string)
	// TagPolicies are the tag policies assigned to every subscription. They run before Policy.
	TagPolicies []TagPolicy
	// IgnoreNICExpand makes a NIC GET ignore $expand, so that its references hold only an ID.
	IgnoreNICExpand bool
	// DNSRecords maps public host names, in lower case and without a final dot, to addresses. A reverse FQDN needs one.
	DNSRecords map[string]string
	// Guests describes agents, extensions, scripts and serial logs. Later entries take precedence.
	Guests []Guest
	// NewestVersions limits the API versions, as in a cloud or region that lags behind the public one.
	NewestVersions APIVersions
	// SubscriptionNames maps subscription IDs to display names. The default is "Simulated ID".
	SubscriptionNames map[string]string
	// RequireMFA responds to each write by a user with a claims challenge, as the public cloud does.
	RequireMFA bool
	// ReplicationLag is the number of requests for which a resource created over the network is still missing.
	ReplicationLag int
	// ReleaseLag is the number of deletes for which a network resource stays in use after its consumer's delete.
	ReleaseLag int
	// AllowRetired accepts new unmanaged disks and Basic public IPs, as Azure once did.
	AllowRetired bool
	// NewProperties names properties, such as "futureSetting", that Compute accepts although the SDK omits them.
	NewProperties []string
}

// LockLevel is what a management lock forbids.
type LockLevel string

// The two levels of lock.
const (
	CanNotDelete LockLevel = "CanNotDelete"
	ReadOnly     LockLevel = "ReadOnly"
)

func newDefaultSettings() Settings {
	return Settings{
		PageSize:       50,
		TimeScale:      1,
		TokenLifetime:  time.Hour,
		NICReservation: 180 * time.Second,
		Timings:        map[Operation]Timing{},
		Locks:          map[string]LockLevel{},
	}
}

// Configure changes the settings. The function must not call the Server.
func (s *Server) Configure(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.settings)
}

func (s *Server) getSettings() Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

func (s Settings) scaleDuration(d time.Duration) time.Duration {
	return time.Duration(float64(d) / cmp.Or(s.TimeScale, 1))
}
