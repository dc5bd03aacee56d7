package main

import (
	"fmt"
	"os"
)

// `ansible-doc --list` reads each file in library/ as text, except links, YAML files and names that start with "__".
// So the binary has such a name, each module is a link to it, and NAME.ini, which Ansible never runs, gets the module
// listed with the summary in NAME.yml.
const (
	libraryBinaryName = "__azure_rm_vm"
	listingMarker     = "# " + generatedNotice + "\n# This file makes `ansible-doc --list` include the module.\n"
)

// buildLibraryFiles returns the files of library/, except the binary, and of action_plugins/. Unless includeAll is
// true, it has only the default modules, and marks the files of the others as absent.
func buildLibraryFiles(pages []page, includeAll bool) (fileSet, error) {
	actionPlugin, err := os.ReadFile(actionPluginPath)
	if err != nil {
		return nil, err
	}
	files := fileSet{}
	for _, p := range pages {
		sidecar, err := renderSidecar(p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		for path, file := range (fileSet{
			"library/" + p.Name:                {linkTarget: libraryBinaryName},
			"library/" + p.Name + ".yml":       {content: sidecar},
			"library/" + p.Name + ".ini":       {content: listingMarker},
			"action_plugins/" + p.Name + ".py": {content: string(actionPlugin)},
		}) {
			if !includeAll && !p.isDefault() {
				file = generatedFile{}
			}
			files[path] = file
		}
	}
	return files, nil
}
