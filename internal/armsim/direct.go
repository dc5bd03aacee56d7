package armsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Get reads path, such as a resource ID, which may have a query. A bare array is returned under "value".
func (s *Server) Get(path string) (Object, error) {
	return s.callDirect(http.MethodGet, path, nil, true)
}

// Put creates or replaces a resource, and returns it as it is once the operation has ended.
// Here and elsewhere a body is JSON text, as a string or []byte, or anything that encodes to an object.
func (s *Server) Put(id string, body any) (Object, error) {
	return s.callDirect(http.MethodPut, id, body, true)
}

// Patch updates a resource, and returns it as it is once the operation has ended.
func (s *Server) Patch(id string, body any) (Object, error) {
	return s.callDirect(http.MethodPatch, id, body, true)
}

// Post runs the action at path, such as VMID(group, name)+"/deallocate", to completion.
func (s *Server) Post(path string) error {
	_, err := s.callDirect(http.MethodPost, path, nil, true)
	return err
}

// Delete deletes a resource or group.
func (s *Server) Delete(id string) error {
	_, err := s.callDirect(http.MethodDelete, id, nil, true)
	return err
}

// Begin sends a request whose operation follows Settings.Timings, and returns without waiting for it.
func (s *Server) Begin(method, path string, body any) error {
	_, err := s.callDirect(method, path, body, false)
	return err
}

// Edit reads the resource id, calls change on its body, and writes the result with PUT.
func (s *Server) Edit(id string, change func(body Object)) error {
	body, err := s.Get(id)
	if err != nil {
		return err
	}
	change(body)
	_, err = s.Put(id, body)
	return err
}

func encodeBody(body any) ([]byte, error) {
	switch b := body.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(b), nil
	case []byte:
		return b, nil
	}
	return json.Marshal(body)
}

func toObject(body any) (Object, error) {
	payload, err := encodeBody(body)
	if err != nil {
		return nil, err
	}
	return (&call{payload: payload}).decodeBody()
}

// Qualify prefixes the default subscription to a path that starts at /resourceGroups/, as the direct API does.
func Qualify(path string) string {
	if hasPrefixFold(path, "/resourceGroups/") {
		return "/subscriptions/" + Subscription + path
	}
	return path
}

func (s *Server) callDirect(method, path string, body any, isSynchronous bool) (Object, error) {
	payload, err := encodeBody(body)
	if err != nil {
		return nil, fmt.Errorf("encoding the body for %s: %w", path, err)
	}
	path, query, _ := strings.Cut(Qualify(path), "?")
	c := newCall(method, &url.URL{Path: path, RawQuery: query}, http.Header{}, payload)
	c.isSynchronous = isSynchronous
	if c.getAPIVersion() == "" {
		c.query.Set("api-version", computeVersion)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	response, err := s.serveARM(c)
	if err != nil {
		return nil, err
	}
	if op := c.startedOperation; op != nil && isSynchronous {
		if op.failure != nil {
			return nil, op.failure
		}
		if response.Body != nil {
			c.method = http.MethodGet
			response, err = s.dispatchRequest(c)
			if err != nil {
				return nil, err
			}
		}
	}
	if list, bare := response.Body.([]any); bare {
		return Object{"value": list}, nil
	}
	result, _ := response.Body.(Object)
	return result, nil
}

// IDs returns the ID of every resource, sorted. Groups are not among them, nor children such as subnets.
func (s *Server) IDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []string
	for _, name := range listSortedKeys(s.resources) {
		ids = append(ids, s.resources[name].id.String())
	}
	return ids
}

// Snapshot returns every resource by ID, as a GET shows it, VMs with their user data and instance view.
func (s *Server) Snapshot() map[string]Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &call{query: url.Values{"api-version": {computeVersion}, "$expand": {"instanceView,userData"}}}
	snapshot := map[string]Object{}
	for _, r := range s.resources {
		snapshot[r.id.String()] = s.renderResource(c, r)
	}
	return snapshot
}

// VMState is the internal state of a VM, which Azure's API does not expose.
type VMState struct {
	// Power is Running, Stopped or Deallocated.
	Power string
	// Size is the size that it runs on, which after a failed resize is not the one in its body.
	Size        string
	Generalized bool
	// Restarts counts restart actions and the changes that restarted it. Reimages counts wipes of its OS disk.
	Restarts, Deallocations, Reimages int
	// AdminPassword and CustomData are as they were sent, the latter in base64.
	AdminPassword, CustomData string
	// Body is the stored body, including write-only properties.
	Body Object
}

// GetVMState returns the state of the VM id, or the zero VMState if it does not exist.
func (s *Server) GetVMState(id string) VMState {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.findResource(Qualify(id))
	if r == nil || r.runtime == nil {
		return VMState{}
	}
	m := r.runtime
	return VMState{
		Power: m.power, Size: m.runningSize, Generalized: m.osState == "generalized",
		Restarts: m.restartCount, Deallocations: m.deallocationCount, Reimages: m.reimageCount,
		AdminPassword: getString(r.body, osProfilePath+".adminPassword"),
		CustomData:    getString(r.body, osProfilePath+".customData"), Body: cloneObject(r.body),
	}
}
