// Package args decodes the args file that Ansible passes to a binary module into
// typed, validated values. Ansible validates nothing for a binary, so this
// package does the work of AnsibleModule's argument spec.
package args

// Type is the type of an option.
type Type int

// The option types, which are Ansible's.
const (
	String Type = iota
	Bool
	Int
	Float
	Path
	List
	Dict
	Raw
)

// String returns Ansible's name for the type.
func (t Type) String() string {
	return [...]string{
		String: "str", Bool: "bool", Int: "int", Float: "float",
		Path: "path", List: "list", Dict: "dict", Raw: "raw",
	}[t]
}

// A Spec declares one option.
type Spec struct {
	Name    string
	Aliases []string
	Type    Type
	// Elements is the type of a List's items.
	Elements Type
	// Choices limits a String or a List of String. They match without case,
	// and Decode returns the spelling declared here.
	Choices []string
	// OpenChoices accepts a string or number that is not in Choices, and returns it unchanged as a string.
	OpenChoices bool
	// Options declares the keys of a Dict or a List of Dict. With Raw or a List
	// of Raw, a dictionary is decoded by them and any other value is returned unchanged.
	Options  []Spec
	Required bool
	// Secret is true if no string in the value may be output.
	Secret bool
	// RejectEmpty makes null and a blank string an error. Otherwise null and "" leave the option unset.
	// A blank list item is always an error.
	RejectEmpty bool
	// KeepEmpty makes "" a value of a String or Raw, for an option in which it removes something. Null is still unset.
	KeepEmpty bool
	// RejectNumber makes a number an error in a String or a List of String, for values that YAML changes unless they
	// are quoted: it reads 19:30 as 1170 and 0730 as 472.
	RejectNumber bool
	// IgnoreUnknown drops unknown suboptions with a warning instead of rejecting them.
	IgnoreUnknown bool
	// Default is for documentation only: Decode never applies it.
	Default any
	Help    string
}
