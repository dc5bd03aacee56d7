package main

import (
	"fmt"
	"path"
	"strings"
)

// buildCollectionFiles returns the generated files that are committed.
func buildCollectionFiles(pages []page) (fileSet, error) {
	files := fileSet{}
	if err := files.markAbsent(
		"plugins/modules/*.py",
		"plugins/action/azure_rm_*.py",
		"docs/modules/*.md",
	); err != nil {
		return nil, err
	}
	files["meta/runtime.yml"] = generatedFile{content: renderRuntime(pages)}
	files["docs/reference.md"] = generatedFile{content: renderIndex(pages)}
	for _, p := range pages {
		stub, err := renderStub(p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		files["plugins/modules/"+p.Name+".py"] = generatedFile{content: stub}
		files["docs/modules/"+p.Name+".md"] = generatedFile{content: renderReferencePage(p)}
		if p.isDefault() { // ANSIBLE_ACTION_PLUGINS may name this directory.
			files["plugins/action/"+p.Name+".py"] = generatedFile{linkTarget: path.Base(actionPluginPath)}
		}
	}
	return files, nil
}

const runtimeFormat = `---
# %s
requires_ansible: ">=2.14.0"
action_groups:
  all:
    - metadata:
        extend_group:
          - azure.azcollection.all
%splugin_routing:
  modules:
%s`

// renderRuntime returns meta/runtime.yml, with the action group, the action plugin and the redirects of each module.
func renderRuntime(pages []page) string {
	var group, routing strings.Builder
	for _, p := range pages {
		fmt.Fprintf(&group, "    - %s\n", p.Name)
		fmt.Fprintf(&routing, "    %s:\n      action_plugin: %s.run_binary\n", p.Name, collectionName)
		for _, alias := range p.Aliases {
			fmt.Fprintf(&routing, "    %s:\n      redirect: %s.%s\n", alias, collectionName, p.Name)
		}
	}
	return fmt.Sprintf(runtimeFormat, generatedNotice, &group, &routing)
}
