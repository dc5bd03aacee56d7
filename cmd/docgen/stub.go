package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azure_rm_vm/args"
)

// The stub checks names only. An AnsibleModule spec would make ansible-lint reject values that the binary accepts:
// a choice in other letter case, a name in a list of dictionaries, a template in a suboption.
const stubFormat = `# %s
"""For ansible-doc and ansible-lint only: the action plugin runs the binary."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from typing import Any

from ansible.module_utils.basic import _load_params

DOCUMENTATION = r"""
%s"""

EXAMPLES = r"""
%s"""

RETURN = r"""
%s"""

OPTIONS: dict[str, Any] = %s


def list_unknown(options: dict[str, Any], params: object, prefix: str = "") -> Iterator[str]:
    for item in params if isinstance(params, list) else [params]:
        for name, value in item.items() if isinstance(item, dict) else ():
            if name not in options:
                yield prefix + name
            elif suboptions := OPTIONS if options[name] is None else options[name]:
                yield from list_unknown(suboptions, value, f"{prefix}{name}.")


def exit_with_error(message: str) -> None:
    print(json.dumps({"failed": True, "msg": message}))
    sys.exit(1)


def main() -> None:
    """Called by ansible-lint with a task's options."""
    if names := list(list_unknown(OPTIONS, _load_params())):
        exit_with_error(f"Unsupported parameters: {', '.join(names)}")


if __name__ == "__main__":
    exit_with_error("This file only documents the module. Install the collection, or put the binary in library/.")
`

// moduleKeyPattern matches the short module name in a task.
var moduleKeyPattern = regexp.MustCompile(`(?m)^( +)(azure_rm_\w+:)`)

// renderStub returns a module's Python file in the collection.
func renderStub(p page) (string, error) {
	documentation, err := encodeYAML(buildModuleDoc(p))
	if err != nil {
		return "", err
	}
	returns, err := encodeYAML(buildReturnDocs(p.ListReturnValues()))
	if err != nil {
		return "", err
	}
	examples := moduleKeyPattern.ReplaceAllString(p.Examples, "${1}"+collectionName+".${2}")
	return fmt.Sprintf(stubFormat, generatedNotice, documentation, examples, returns,
		renderNameTree(p.ListSpecs(), "")), nil
}

// renderNameTree returns a Python dict that maps each name of specs to the dict of its suboptions. That is empty if any
// key is accepted, and None if it is the same as the task's.
func renderNameTree(specs []args.Spec, indent string) string {
	if len(specs) == 0 {
		return "{}"
	}
	var out strings.Builder
	childIndent := indent + "    "
	for _, spec := range specs {
		tree := "{}"
		if repeatsTaskOptions(spec) {
			tree = "None"
		} else if !spec.IgnoreUnknown {
			tree = renderNameTree(spec.Options, childIndent)
		}
		for _, name := range slices.Concat([]string{spec.Name}, spec.Aliases) {
			fmt.Fprintf(&out, "%s%q: %s,\n", childIndent, name, tree)
		}
	}
	return "{\n" + out.String() + indent + "}"
}
