package armsim

import (
	"maps"
	"net/http"
)

// resourceLockPattern matches a management lock on a top-level resource. A resource has at most one lock here.
const resourceLockPattern = "subscriptions/*/resourceGroups/*/providers/*/*/*/providers/Microsoft.Authorization/locks/*"

func listLockRoutes() []route {
	return []route{
		{http.MethodGet, resourceLockPattern, "Microsoft.Authorization/locks/read", (*Server).getLock},
		{http.MethodPut, resourceLockPattern, "Microsoft.Authorization/locks/write", (*Server).putLock},
		{http.MethodDelete, resourceLockPattern, "Microsoft.Authorization/locks/delete", (*Server).deleteLock},
	}
}

func (s *Server) getLock(c *call, args []string) (Response, error) {
	name := args[len(args)-1]
	level, exists := s.settings.Locks[getLockScope(c)]
	if !exists {
		return Response{}, newNotFound("LockNotFound", "The lock '%s' could not be found.", name)
	}
	return respondOK(Object{
		"id":         c.getPath(),
		"name":       name,
		"type":       "Microsoft.Authorization/locks",
		"properties": Object{"level": string(level)},
	})
}

func (s *Server) putLock(c *call, args []string) (Response, error) {
	body, err := c.decodeBody()
	if err != nil {
		return Response{}, err
	}
	locks := map[string]LockLevel{}
	maps.Copy(locks, s.settings.Locks)
	locks[getLockScope(c)] = LockLevel(getString(body, "properties.level"))
	s.settings.Locks = locks
	response, err := s.getLock(c, args)
	response.Status = http.StatusCreated
	return response, err
}

func (s *Server) deleteLock(c *call, _ []string) (Response, error) {
	s.settings.Locks = maps.Clone(s.settings.Locks)
	delete(s.settings.Locks, getLockScope(c))
	return respondOK(nil)
}

// getLockScope returns the ID of the resource that the lock in c's path applies to.
func getLockScope(c *call) string { return resourceID(c.segments[:topLevelSegments]).String() }
