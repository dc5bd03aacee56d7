package armsim

import "strings"

// The newest API versions that the simulator serves.
const (
	computeVersion = "2026-04-01"
	diskVersion    = "2026-03-02"
	galleryVersion = "2026-03-03"
	networkVersion = "2026-05-01"
)

// A kind defines one resource type. Only name is required.
type kind struct {
	// name is the type as Azure spells it. A nested type, such as typeVM+"/extensions", is stored on its own.
	name string
	// newestVersion is the newest API version that is served. If it is empty, every version is.
	newestVersion string
	// children names the collections that are stored inside the body, such as subnets.
	children []string
	// hasReadOnlyChildren is true if a child can be written only through its parent.
	hasReadOnlyChildren bool
	references          []reference
	// derivedPaths are the read-only paths that are computed from other resources.
	derivedPaths []string
	// inUseCode is the error code for deleting a referenced resource. If it is empty, the deletion is allowed.
	inUseCode string
	// The long-running operations. A request without one completes synchronously.
	createOperation, updateOperation, deleteOperation Operation
	// writeStatus replaces 201 and 200 as the status of a PUT or PATCH.
	writeStatus int
	// createState replaces Updating as the provisioning state during a create.
	createState string
	// ignoresPreconditions is true if If-Match and If-None-Match have no effect on a write.
	ignoresPreconditions bool
	// isDeletePreemptive is true if a DELETE cancels the operation in progress.
	isDeletePreemptive bool

	// validateName replaces the default rule for the name of a new resource.
	validateName func(name string) error
	// prepare validates a write and completes w.body. Other changes go through w.addEffect or w.onComplete.
	prepare func(w *write) error
	// render edits a copy of the stored body into the response: it adds derived fields and removes secrets.
	render func(s *Server, c *call, r *resource, body Object)
	// listClaims returns the addresses and names in body, which may be nil, that no other resource may have.
	listClaims func(body Object) []string
	// validateDelete runs after the generic checks of a DELETE.
	validateDelete func(s *Server, c *call, r *resource) error
	// onDelete releases the referrers of r's children before r is removed. Without it, they block the deletion.
	onDelete func(s *Server, r *resource)
}

// indexKinds returns the registry's kinds by lower-case name.
func indexKinds() map[string]*kind {
	kinds := map[string]*kind{}
	for _, k := range listKinds() {
		kinds[toKey(k.name)] = k
	}
	return kinds
}

func (k *kind) isNetwork() bool { return strings.HasPrefix(k.name, "Microsoft.Network/") }

// getChildPath returns where a body holds a collection of children, or "" if it has no such collection.
func (k *kind) getChildPath(collection string) string {
	for _, name := range k.children {
		if strings.EqualFold(name, collection) {
			return "properties." + name
		}
	}
	return ""
}

func newDefaultsPreparer(values Object) func(*write) error {
	return func(w *write) error {
		setDefaults(w.body, values)
		return nil
	}
}

// renderReferrers lists at path what refers to id and is of the given type, if anything is.
func (s *Server) renderReferrers(body Object, id, path, userType string) {
	var referrers []any
	for _, referrer := range s.listReferrers(id) {
		if parseID(referrer).hasType(userType) {
			referrers = append(referrers, newReference(referrer))
		}
	}
	if referrers != nil {
		setValue(body, path, referrers)
	}
}
