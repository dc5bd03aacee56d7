// Package command plans azure_rm_vm_command: one script on one VM, through a managed run command.
package command

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
)

// ListOptions returns the script options of a task or fleet entry for one VM.
func ListOptions() []option.Option {
	return []option.Option{
		{Name: "resource_group", Help: "The VM's resource group. Required, here or in each entry of `vms`."},
		{Name: "name", Help: "The VM's name or ID. Required, here or in each entry of `vms`."},
		{
			Name: "script", RejectEmpty: true,
			Help: "The script: shell on Linux, PowerShell on Windows. Required, here or in each entry of `vms`. " +
				"Any reader of the VM can see it while it runs, so pass secrets in `protected_parameters`.",
		},
		{
			Name: "parameters", Type: args.Dict, EncodeValue: validateParameters,
			Help: "Values by name. On Linux they are environment variables, and an empty one is unset. " +
				"On Windows they are the script's named parameters.",
		},
		{
			Name: "protected_parameters", Type: args.Dict, Secret: true, EncodeValue: validateProtectedParameters,
			Help: "As `parameters`, but Azure does not return them, and the module masks them in the script's output.",
		},
		{
			Name: "run_as_user", EncodeValue: option.ValidatePattern(`^[\pL\pN_][\pL\pN_.@\\-]*\$?$`, "a user name"),
			Help: "The user that runs the script, instead of root or SYSTEM. On Linux it excludes parameters, " +
				"because Azure does not pass them to another user.",
		},
		{Name: "run_as_password", Secret: true, Help: "The password of `run_as_user`, which Windows needs."},
		{
			Name: "script_timeout", Type: args.Int, EncodeValue: option.ValidateRange(1, 7*24*3600),
			Help: "Seconds after which the VM ends the script. If omitted, it is `operation_timeout`.",
		},
		framework.NewTimeoutOption("Seconds that the work on each VM may take, after which the script is ended. " +
			"If omitted, it is at least ten minutes more than `script_timeout`."),
	}
}

// GetTimeout returns how long the work on the VM of values may take.
func GetTimeout(values args.Values) time.Duration {
	const provisioningMargin = 10 * time.Minute
	timeout := framework.GetTimeout(values)
	if values.Has("operation_timeout") {
		return timeout
	}
	return max(timeout, time.Duration(values.GetInt("script_timeout"))*time.Second+provisioningMargin)
}

// ValidateTask returns the errors that involve a missing option or two options of values.
func ValidateTask(values args.Values) error {
	switch {
	case !values.Has("script"):
		return errors.New("script: missing. Give the text of the script, or use lookup('file', PATH)")
	case values.Has("run_as_password") && !values.Has("run_as_user"):
		return errors.New("run_as_password: it has no effect without run_as_user. Add that, or remove the password")
	}
	return nil
}

func isParameterName(name string) bool {
	const letters, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_", "0123456789"
	return name != "" && strings.Trim(name, letters+digits) == "" && strings.Contains(letters, name[:1])
}

func validateParameters(value any, _ option.Scope) (any, error) {
	parameters, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if !isParameterName(name) {
			return nil, fmt.Errorf(
				"%q is not a valid name: use letters, digits and '_', not starting with a digit",
				name,
			)
		}
		if _, isScalar := args.FormatScalar(parameters[name]); !isScalar && parameters[name] != nil {
			return nil, fmt.Errorf("the value of %s is a list or dictionary, but a parameter is a string: use "+
				"to_json or join", name)
		}
	}
	return value, nil
}

func validateProtectedParameters(value any, scope option.Scope) (any, error) {
	for _, name := range slices.Sorted(maps.Keys(scope.Task.GetMap("protected_parameters"))) {
		if _, isDuplicate := scope.Task.GetMap("parameters")[name]; isDuplicate {
			return nil, fmt.Errorf("%s is also in parameters: keep one", name)
		}
	}
	return validateParameters(value, scope)
}

// encodeParameters returns parameters as ARM's array, sorted by name, or nil if there are none.
func encodeParameters(parameters map[string]any) any {
	var items []any
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		value, _ := args.FormatScalar(parameters[name])
		items = append(items, arm.Doc{"name": name, "value": value})
	}
	if items == nil {
		return nil
	}
	return items
}
