package scope

import (
	"maps"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
)

// InheritTags gives id, which the plan creates, the current tags of the VM, because a policy may require them.
func (p *Planner) InheritTags(id arm.ID) {
	if p.Values["propagate_tags"] != false {
		tags := resource.GetUserTags(p.VM)
		maps.DeleteFunc(tags, func(name string, _ any) bool { return strings.HasPrefix(name, "_own_") })
		p.ReconcileTags(id, resource.TagSpec{Desired: resource.MergeTags(tags)})
	}
}
