// Package option defines the declaration of a module's option. An option is declared
// once, and decoding, request bodies, comparison, the diff and the docs derive from it.
package option

import (
	"strings"

	"azure_rm_vm/args"
)

// Mutability is whether Azure lets a property change after creation.
type Mutability int

const (
	// Mutable properties are updated in place.
	Mutable Mutability = iota
	// CreateOnly properties are read once, at creation. A difference is drift.
	CreateOnly
	// Immutable properties identify or place the resource. A difference is an error.
	Immutable
	// WriteOnly properties are never returned by Azure, so they are not compared.
	WriteOnly
)

// Disruption is the effect of a change on the workload that uses the resource, in ascending order.
type Disruption int

const (
	// None leaves the workload running.
	None Disruption = iota
	// Restart means that Azure restarts a running workload.
	Restart
	// Deallocate means that Azure accepts the change only while the workload is deallocated.
	Deallocate
)

// A Property describes one value in Azure. Several modules' options may share it.
type Property struct {
	// Path is the value's dotted path in the ARM body. <NAME> stands for Scope.Variables[NAME].
	Path       string
	Mutability Mutability
	Disruption Disruption
	// ServerDefault is what Azure means when it omits the property.
	ServerDefault any
	// ReferenceType is the type of the resource that the value refers to, by name or ID.
	ReferenceType string
	// ConflictsWith is the path of a value that is removed when this one is set.
	ConflictsWith string
	// EncodeValue converts the task's value to ARM's, or returns why it is invalid.
	EncodeValue Encoder
	// FormatValue converts ARM's value to the task's, for diffs and messages.
	FormatValue func(value any) any
	// CompareValues reports whether two ARM values match. Without it, strings compare without case.
	CompareValues func(desired, current any) bool
}

// An Option is one module's name for a Property, or an argument that has none.
// Spec.Default is the task's value at creation, if the task sets none.
type Option struct {
	args.Spec
	Property
	// Suboptions' paths start at this option's Path, or at the body if it has none.
	Suboptions []Option
	// CustomPlanner is true if the module's planner sets the option, and BuildSettings skips it.
	CustomPlanner bool
	// RequiredOnCreate is true if the resource cannot be created without the option.
	RequiredOnCreate bool
	// GetSkipReason returns why the option does not apply in scope, or "".
	GetSkipReason func(scope Scope) string
	// DriftRemedy follows the reason when a CreateOnly value differs.
	DriftRemedy string
	// MaxItems is the limit for a list, if it is not defaultMaxItems.
	MaxItems int
}

// ListSpecs returns the options as the decoder and the docs need them.
func ListSpecs(options []Option) []args.Spec { return listSpecs(options, true) }

func listSpecs(options []Option, describeUpdates bool) []args.Spec {
	if len(options) == 0 {
		return nil
	}
	specs := make([]args.Spec, len(options))
	for index := range options {
		o := &options[index]
		isOneValue := o.Path != "" && (len(o.Suboptions) == 0 || !o.CustomPlanner)
		help := []string{o.Help}
		if o.RequiredOnCreate {
			help = append(help, "Required at creation.")
		}
		if o.ReferenceType != "" {
			help = append(help, "Accepts a name or an ID.")
		}
		if isOneValue && describeUpdates {
			help = append(help, o.describeUpdate())
		}
		specs[index] = o.Spec
		specs[index].Help = strings.Join(help, " ")
		specs[index].Options = listSpecs(o.Suboptions, describeUpdates && !isOneValue)
	}
	return specs
}

func (p *Property) describeUpdate() string {
	switch {
	case p.Mutability == CreateOnly:
		return "Used at creation only; a later difference is reported as `drift`."
	case p.Mutability == Immutable:
		return "Fixed at creation; a later difference is an error."
	case p.Mutability == WriteOnly:
		return "Used at creation only; Azure never returns it, so it is not compared."
	case p.Disruption == Restart:
		return "A change causes a restart."
	case p.Disruption == Deallocate:
		return "A change needs deallocation; see `allow_deallocate`."
	}
	return "Updated in place."
}
