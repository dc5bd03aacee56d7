package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azure_rm_vm/internal/armsim"
)

// cloudVariablePattern matches the variables that could lead a client to a real cloud.
var cloudVariablePattern = regexp.MustCompile(
	`(?i)^((ANSIBLE_AZURE|AZURE|ARM|IDENTITY|IMDS|MSI|ACTIONS_ID_TOKEN)_\w*|` +
		`SYSTEM_(ACCESSTOKEN|OIDCREQUESTURI)|\w*_PROXY)=`,
)

func buildEnvironment(inherited []string, sim *armsim.Server, cliDirectory string) []string {
	return slices.Concat(
		slices.DeleteFunc(inherited, cloudVariablePattern.MatchString),
		sim.Env(),
		[]string{"AZURE_AUTHORITY_HOST=" + sim.URL, "AZURE_CONFIG_DIR=" + cliDirectory},
	)
}

func seedSimulator(sim *armsim.Server, groups, seedFiles []string) error {
	for _, group := range groups {
		name, location, _ := strings.Cut(group, ":")
		if err := sim.AddGroup(name, location); err != nil {
			return fmt.Errorf("--group %s: %w", group, err)
		}
	}
	for _, file := range seedFiles {
		if err := sim.Load(file); err != nil {
			return fmt.Errorf("--seed %s: %w", file, err)
		}
	}
	return nil
}
