package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
)

// taskPattern matches one item of a YAML list at the top level.
var taskPattern = regexp.MustCompile(`(?m)^- .*\n(?:(?: .*)?\n)*`)

// readExamples returns the tasks of the example playbook of the module name. An info module without its own playbook
// gets the tasks that call it in the playbook of its resource module.
func readExamples(name string) (string, error) {
	examples, err := readTasks(name)
	resourceModule, isInfo := strings.CutSuffix(name, "_info")
	if !isInfo || !errors.Is(err, fs.ErrNotExist) {
		return examples, err
	}
	examples, err = readTasks(resourceModule)
	tasks := slices.DeleteFunc(taskPattern.FindAllString(examples, -1), func(task string) bool {
		return !strings.Contains(task, name+":")
	})
	if len(tasks) == 0 {
		return "", errors.Join(err, fmt.Errorf("no playbook in playbooks/examples has a task for %s", name))
	}
	return strings.TrimSpace(strings.Join(tasks, "")) + "\n", nil
}

// readTasks returns the unindented tasks of playbooks/examples/name.yml.
func readTasks(name string) (string, error) {
	path := "playbooks/examples/" + name + ".yml"
	playbook, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	_, tasks, found := strings.Cut(string(playbook), "\n  tasks:\n")
	if !found {
		return "", fmt.Errorf("%s must be one play that ends with its tasks", path)
	}
	var examples strings.Builder
	for line := range strings.Lines(tasks) {
		examples.WriteString(strings.TrimPrefix(line, "    "))
	}
	return examples.String(), nil
}
