package inventory

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// scaleSetNetworkVersion is the only API version that lists the NICs and public IPs of a Uniform scale set.
const scaleSetNetworkVersion = "2018-10-01"

// A scaleSet holds the raw bodies of a Uniform scale set's members, NICs and public IPs, each by the key of its ID.
type scaleSet struct {
	id                       string
	members, nics, publicIPs map[string]json.RawMessage
}

// listScaleSetMembers returns the members of the scale set id, or nil if it is Flexible or was deleted.
func listScaleSetMembers(reader *cache.Reader, id arm.ID) (sources []hostSource) {
	body := reader.GetResource(id)
	if arm.MatchesString(body, "properties.orchestrationMode", "Flexible") {
		return nil
	}
	networkVersion := url.Values{"api-version": {scaleSetNetworkVersion}}
	set := &scaleSet{
		id:        id.String(),
		members:   listBodies(reader, id.String()+"/virtualMachines", url.Values{"$expand": {"instanceView"}}),
		nics:      listBodies(reader, id.String()+"/networkInterfaces", networkVersion),
		publicIPs: listBodies(reader, id.String()+"/publicipaddresses", networkVersion),
	}
	for _, key := range slices.Sorted(maps.Keys(set.members)) {
		sources = append(sources, hostSource{id: key, scaleSet: set})
	}
	return sources
}

// listBodies returns the items of the list at path by the key of their ID. Any error but NotFound fails the inventory.
func listBodies(reader *cache.Reader, path string, parameters url.Values) map[string]json.RawMessage {
	query := cache.Query[map[string]json.RawMessage]{
		Name: "bodies", Path: path, Parameters: parameters,
		AddItem: func(bodies *map[string]json.RawMessage, body json.RawMessage) {
			if *bodies == nil {
				*bodies = map[string]json.RawMessage{}
			}
			if id := cache.ParseListItem(path, body).ID; !id.IsZero() {
				(*bodies)[id.Key()] = body
			}
		},
	}
	reader.RequireResponse(query.NewRequest())
	bodies, _ := reader.RunQuery(query)
	return bodies
}

// getResource returns the decoded member, NIC or public IP id, or nil if no list contained it.
func (s *scaleSet) getResource(id arm.ID) arm.Doc {
	for _, bodies := range []map[string]json.RawMessage{s.members, s.nics, s.publicIPs} {
		if body, found := bodies[id.Key()]; found {
			return cache.Response{Status: cache.Found, Body: body}.Decode()
		}
	}
	return nil
}
