package armsim

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
	"uuid"
)

// A resource is one stored body. Derived properties, such as a disk's
// managedBy, are not stored; the kind's render function adds them.
type resource struct {
	id              resourceID
	kind            *kind
	body            Object
	activeOperation *operation

	// Its entries in the store's indexes, which an update or deletion must remove.
	links  []link
	claims []string
	cores  int

	runtime       *vmRuntime  // VMs only
	guestResult   guestResult // extensions and run commands only
	reservedUntil time.Time   // NICs only
}

func (r *resource) getLocation() string { return normalizeRegion(getString(r.body, "location")) }
func (r *resource) getETag() string     { return getString(r.body, "etag") }

func (r *resource) setProvisioningState(state string) {
	setValue(r.body, "properties.provisioningState", state)
}

// updateETag assigns a new ETag to r, if its kind has ETags.
func (r *resource) updateETag() {
	switch {
	case r.kind.isNetwork():
		r.body["etag"] = `W/"` + uuid.New().String() + `"`
	case r.kind.name == typeVM:
		count, _ := strconv.Atoi(strings.Trim(r.getETag(), `"`))
		r.body["etag"] = fmt.Sprintf(`"%d"`, count+1)
	}
}

// store holds the resources and the indexes that keep a request from scanning them. Keys are lower case.
type store struct {
	sizes     map[string]vmSize
	kinds     map[string]*kind
	groups    map[string]Object
	resources map[string]*resource
	lists     map[string][]string          // a collection's path: its members, sorted
	referrers map[string]map[string]string // an ID: the IDs of its referrers
	claims    map[string]*resource         // an address or DNS name: its owner
	cores     map[string]int               // a subscription and region: the cores of its VMs
	cursors   map[string]netip.Addr        // an address range: where the search for a free address resumes
	serial    int
}

func newStore() store {
	return store{
		sizes:     maps.Clone(builtinSizes),
		kinds:     indexKinds(),
		groups:    map[string]Object{},
		resources: map[string]*resource{},
		lists:     map[string][]string{},
		referrers: map[string]map[string]string{},
		claims:    map[string]*resource{},
		cores:     map[string]int{},
		cursors:   map[string]netip.Addr{},
	}
}

func (s *store) findKind(id resourceID) *kind     { return s.kinds[toKey(id.getType())] }
func (s *store) findResource(id string) *resource { return s.resources[toKey(id)] }

// findBody returns a stored body, or nil.
func (s *store) findBody(id string) Object {
	body, _ := s.findBodyAndOwner(id)
	return body
}

// findBodyAndOwner finds a resource, or a child such as a subnet together with the resource that holds it.
func (s *store) findBodyAndOwner(id string) (Object, *resource) {
	if r := s.findResource(id); r != nil {
		return r.body, r
	}
	parsed := parseID(id)
	if !parsed.isNested() {
		return nil, nil
	}
	if parent := s.findResource(parsed.getParent().String()); parent != nil {
		if child := findObject(getObjects(parent.body, parent.kind.getChildPath(parsed[len(parsed)-2])), "name",
			parsed.getName()); child != nil {
			return child, parent
		}
	}
	return nil, nil
}

// listReferrers returns the IDs of the resources and children that refer to id, sorted.
func (s *store) listReferrers(id string) []string {
	return slices.Sorted(maps.Values(s.referrers[toKey(id)]))
}

// findAttachedVM returns the VM to which the NIC or disk id is attached, or nil.
func (s *store) findAttachedVM(id string) *resource {
	for _, referrer := range s.listReferrers(id) {
		if r := s.findResource(referrer); r != nil && r.runtime != nil {
			return r
		}
	}
	return nil
}

func (r *resource) listCollections() []string {
	paths := []string{r.id[:len(r.id)-1].toKey()}
	if !r.id.isNested() {
		paths = append(paths, toKey(r.id.getGroupID()+"/resources"), toKey(r.id[:2].String()+"/resources"),
			toKey(r.id[:2].String()+"/providers/"+r.kind.name))
	}
	return paths
}

func (r *resource) getQuotaKey() string { return toKey(r.id.getSubscription()) + r.getLocation() }

// saveResource stores a resource with a new body.
func (s *store) saveResource(r *resource, body Object) {
	name := r.id.toKey()
	if s.resources[name] == nil {
		s.resources[name] = r
		for _, path := range r.listCollections() {
			index, _ := slices.BinarySearch(s.lists[path], name)
			s.lists[path] = slices.Insert(s.lists[path], index, name)
		}
	}
	r.body = body
	s.indexResource(r, body)
}

// removeResource deletes a resource with those nested in it.
func (s *store) removeResource(r *resource) {
	name := r.id.toKey()
	if s.resources[name] != r {
		return
	}
	for _, k := range s.kinds {
		if collection, nested := strings.CutPrefix(k.name, r.kind.name+"/"); nested {
			s.removeCollection(name + "/" + toKey(collection))
		}
	}
	s.indexResource(r, nil)
	delete(s.resources, name)
	for _, path := range r.listCollections() {
		if index, found := slices.BinarySearch(s.lists[path], name); found {
			s.lists[path] = slices.Delete(s.lists[path], index, index+1)
		}
	}
}

func (s *store) removeCollection(collection string) {
	for _, member := range slices.Backward(slices.Clone(s.lists[collection])) {
		s.removeResource(s.resources[member])
	}
}

// indexResource replaces the index entries of r with those of body.
func (s *store) indexResource(r *resource, body Object) {
	s.indexLinks(r, r.kind.listLinks(r.id.String(), body))

	var claims []string
	if r.kind.listClaims != nil {
		claims = r.kind.listClaims(body)
	}
	for _, claim := range r.claims {
		delete(s.claims, claim)
		if !slices.Contains(claims, claim) {
			clear(s.cursors)
		}
	}
	for _, claim := range claims {
		s.claims[claim] = r
	}
	r.claims = claims

	if r.runtime != nil {
		cores := s.getVMSize(body).cores
		s.cores[r.getQuotaKey()] += cores - r.cores
		r.cores = cores
	}
}

func (s *store) indexLinks(r *resource, links []link) {
	for _, l := range r.links {
		delete(s.referrers[toKey(l.targetID)], toKey(l.sourceID))
		if !hasLinkTo(links, l.targetID) {
			s.updateLinkTarget(l.targetID, true)
		}
	}
	for _, l := range links {
		if s.referrers[toKey(l.targetID)] == nil {
			s.referrers[toKey(l.targetID)] = map[string]string{}
		}
		s.referrers[toKey(l.targetID)][toKey(l.sourceID)] = l.sourceID
		if !hasLinkTo(r.links, l.targetID) {
			s.updateLinkTarget(l.targetID, false)
		}
	}
	r.links = links
}

// updateLinkTarget updates the resource id after a reference to it was added or released.
func (s *store) updateLinkTarget(id string, released bool) {
	r := s.findResource(id)
	if r == nil {
		return
	}
	if released {
		deletePaths(r.body, r.kind.derivedPaths...) // a seeded body may hold them
	}
	if r.kind.name == typeNIC || r.kind.name == typePublicIP {
		r.updateETag()
	}
}

// findFreeAddress returns the lowest address of a range, after the reserved ones, that is not taken.
func (s *store) findFreeAddress(owner string, prefixRange netip.Prefix, reserved int,
	taken func(netip.Addr) bool) (netip.Addr, bool) {
	name := toKey(owner) + prefixRange.String()
	address, resumed := s.cursors[name]
	if !resumed {
		address = advanceAddress(prefixRange.Masked().Addr(), reserved)
	}
	for ; prefixRange.Contains(address); address = address.Next() {
		if !taken(address) {
			s.cursors[name] = address
			return address, true
		}
	}
	return netip.Addr{}, false
}

func advanceAddress(address netip.Addr, steps int) netip.Addr {
	for range steps {
		address = address.Next()
	}
	return address
}

func formatTimestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.0000000-07:00") }
