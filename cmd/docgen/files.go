package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A generatedFile is a regular file with content or a symbolic link to linkTarget. The zero value is an absent file.
type generatedFile struct{ content, linkTarget string }

// A fileSet holds the desired state of each generated path.
type fileSet map[string]generatedFile

// markAbsent adds the existing files that match patterns as absent, so that those not generated again are deleted.
func (files fileSet) markAbsent(patterns ...string) error {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return err
		}
		for _, path := range paths {
			files[path] = generatedFile{}
		}
	}
	return nil
}

// listStalePaths returns, sorted, the paths whose current state differs from the desired one.
func (files fileSet) listStalePaths() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool {
		if target, err := os.Readlink(path); err == nil {
			return files[path].linkTarget == target
		}
		if files[path] == (generatedFile{}) {
			_, err := os.Lstat(path)
			return errors.Is(err, fs.ErrNotExist)
		}
		if files[path].linkTarget != "" {
			return false
		}
		content, err := os.ReadFile(path)
		return err == nil && string(content) == files[path].content
	})
}

func (files fileSet) verify() error {
	if stalePaths := files.listStalePaths(); len(stalePaths) > 0 {
		return fmt.Errorf("out of date: %s; run `make docs`", strings.Join(stalePaths, ", "))
	}
	return nil
}

func (files fileSet) write() error {
	for _, path := range files.listStalePaths() {
		if err := files[path].write(path); err != nil {
			return err
		}
	}
	return nil
}

// write replaces path with f. It never writes through an existing link.
func (f generatedFile) write(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f == (generatedFile{}) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if f.linkTarget != "" {
		return os.Symlink(f.linkTarget, path)
	}
	return os.WriteFile(path, []byte(f.content), 0o644)
}
