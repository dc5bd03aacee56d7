// Command bench times this module and the Python module against the simulator,
// and prints Markdown tables. docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"azure_rm_vm/cmd/bench/peer"
)

func main() {
	log.SetFlags(0)
	rows := flag.String("rows", "", "a regular expression that selects rows by name, such as ^main/ or info; "+
		"the default is all")
	library := flag.String("library", "library", "the directory that contains the built module")
	list := flag.Bool("list", false, "print the names of the selected rows, and time nothing")
	flag.Parse()
	selected, err := selectTables(*rows)
	switch {
	case err != nil:
	case *list:
		printNames(selected)
	default:
		err = run(selected, *library)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

// selectTables returns the tables with only the rows whose names match pattern.
func selectTables(pattern string) ([]table, error) {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("-rows: %w", err)
	}
	var selected []table
	for _, t := range listTables() {
		t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return !matcher.MatchString(t.formatRowName(r)) })
		if len(t.rows) > 0 {
			selected = append(selected, t)
		}
	}
	if selected == nil {
		return nil, fmt.Errorf("-rows %q matches no row; -list alone prints their names", pattern)
	}
	return selected, nil
}

func printNames(selected []table) {
	for _, t := range selected {
		for _, r := range t.rows {
			fmt.Printf("%-20s %s\n", t.formatRowName(r), r.title)
		}
	}
}

func run(selected []table, library string) error {
	pythonErr := peer.Isolate()
	b, err := newBench(library)
	if err != nil {
		return err
	}
	defer b.close()
	if pythonErr == nil {
		b.collection, pythonErr = b.findPython()
	}
	if pythonErr != nil {
		log.Printf("Timing only this module: %v", pythonErr)
	}
	if err := b.printEnvironment(); err != nil {
		return err
	}
	for _, t := range selected {
		t.printHeader()
		for _, r := range t.rows {
			lines, err := b.measureRow(r, t.latencies)
			if err != nil {
				return fmt.Errorf("%s: %w", t.formatRowName(r), err)
			}
			for _, l := range lines {
				printCells(t.formatCells(r, l)...)
			}
		}
	}
	return nil
}

// findPython runs the Python module once, which also warms the disk cache, and returns the collection's version.
func (b *bench) findPython() (string, error) {
	version, err := b.ansible.GetCollectionVersion()
	if err != nil {
		return "", err
	}
	if _, err := b.measureTrial(trial{job: newRerunJob(plain, 1), runner: python}); err != nil {
		return "", fmt.Errorf("azure.azcollection %s does not work against the simulator; see docs/performance.md. %w",
			version, err)
	}
	return version, nil
}

func newBench(library string) (*bench, error) {
	b := &bench{ansible: peer.FromEnvironment(), measured: map[trial]measurements{}}
	var libraryErr, pluginsErr, err error
	b.library, libraryErr = resolveDirectory(library, ourModule)
	b.plugins, pluginsErr = resolveDirectory("plugins/action", ourModule+".py")
	if err := errors.Join(libraryErr, pluginsErr); err != nil {
		return nil, fmt.Errorf("%w\nRun `make build`, and then the benchmark, at the top of the repository", err)
	}
	b.directory, err = os.MkdirTemp("", "bench")
	return b, err
}

// resolveDirectory returns the absolute path of directory, which must contain file.
func resolveDirectory(directory, file string) (string, error) {
	if _, err := os.Stat(filepath.Join(directory, file)); err != nil {
		return "", err
	}
	return filepath.Abs(directory)
}
