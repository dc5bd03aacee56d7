package args

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	maxFileMB      = 16
	internalPrefix = "_ansible_"
)

// A Task is the content of an args file.
type Task struct {
	// Module is the last component of the module name that the task uses.
	Module                 string
	CheckMode, Diff, NoLog bool
	AnsibleVersion         string
	// Internal holds every key that starts with _ansible_, under its full name.
	Internal map[string]any
	// Params holds the task's options, undecoded. Numbers are json.Number.
	Params map[string]any
}

// Read returns the task in the args file at path, which may be a pipe such as /dev/stdin. Its errors never quote the
// content, because the secrets are not known yet.
func Read(path string) (*Task, error) {
	data, err := readFilePrefix(path, maxFileMB<<20+1)
	if err != nil {
		return nil, fmt.Errorf("cannot read the args file: %w", err)
	}
	if len(data) > maxFileMB<<20 {
		return nil, fmt.Errorf("the args file is larger than the limit of %d MB; split the task into smaller ones",
			maxFileMB)
	}
	return parseTask(data)
}

func readFilePrefix(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit))
}

func parseTask(data []byte) (*Task, error) {
	value, err := parseJSON(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("the args file %w", err)
	}
	params, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("the args file contains %s; it must be one JSON object of options", describeType(value))
	}
	task := &Task{Internal: map[string]any{}, Params: params}
	for key, value := range params {
		if strings.HasPrefix(key, internalPrefix) {
			task.Internal[key] = value
			delete(params, key)
		}
	}
	name, _ := FormatScalar(task.Internal["_ansible_module_name"])
	task.Module = name[strings.LastIndexByte(name, '.')+1:]
	task.AnsibleVersion, _ = FormatScalar(task.Internal["_ansible_version"])
	if err := task.readFlags(); err != nil {
		return nil, err
	}
	return task, nil
}

// readFlags sets CheckMode, Diff and NoLog. An invalid value is an error: treating an invalid check mode flag as false
// would write to Azure.
func (t *Task) readFlags() error {
	for _, flag := range []struct {
		key      string
		target   *bool
		nullable bool
	}{
		{"_ansible_check_mode", &t.CheckMode, false},
		{"_ansible_diff", &t.Diff, true},
		{"_ansible_no_log", &t.NoLog, true},
	} {
		value, isPresent := t.Internal[flag.key]
		if !isPresent || value == nil && flag.nullable {
			continue
		}
		on, ok := toBool(value)
		if !ok {
			return fmt.Errorf("%s in the args file must be true or false, but is %s with another value",
				flag.key, describeType(value))
		}
		*flag.target = on
	}
	return nil
}
