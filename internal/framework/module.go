// Package framework turns a module's declarations into a running Ansible module,
// and has the generic modules for one resource and for a list of resources.
package framework

import (
	"context"
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/result"
)

// A Module is what the registry, the docs generator and the packager know of one Ansible module.
type Module struct {
	Name string
	Docs Docs
	// Options are the module's own. ListSpecs adds those of the connection.
	Options []option.Option
	// DeletableTypes are the only resource types that the module's client deletes.
	DeletableTypes []string
	// Layout specifies for the masker which keys of the result hold entries and identifiers.
	Layout result.Layout
	// MaxEntries is the limit for the option Layout.EntriesKey, which applies before it is decoded.
	MaxEntries int
	// Hidden is true for a module that only a plugin calls, and that has no documentation.
	Hidden bool
	// PlanTask is the pure planner of a module from NewResourceModule, and otherwise nil.
	PlanTask func(p *resource.Planner)
	// RunTask returns the task's result. It returns an error only if nothing was written.
	RunTask func(ctx context.Context, invocation *Invocation) (map[string]any, error)
}

// Docs is the text of a module's generated documentation.
type Docs struct {
	Summary     string
	Description []string
	Returns     []ReturnValue
}

// A ReturnValue is one key of a result.
type ReturnValue struct{ Name, Type, When, Help string }

// ListSpecs returns all options of the module, as the decoder and the docs need them.
func (m *Module) ListSpecs() []args.Spec {
	return slices.Concat(option.ListSpecs(m.Options), azure.Options())
}

// ListReturnValues returns all keys of the module's result.
func (m *Module) ListReturnValues() []ReturnValue {
	return slices.Concat(m.Docs.Returns, []ReturnValue{
		{"subscription_id", "str", "after authentication", "The subscription that the module used."},
		{"auth_source", "str", "after authentication", "The source of the credentials that it used."},
	})
}
