package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/result"
)

// An Invocation is one call of a module.
type Invocation struct {
	Task   *args.Task
	Values args.Values
	Masker *result.Masker
	// IsSubscriptionOptional, set before Connect, is true if the task names its subscriptions itself.
	IsSubscriptionOptional bool
	// Client is nil until Connect has succeeded.
	Client *azure.Client

	module     *Module
	specs      []args.Spec
	userAgent  string
	startTime  time.Time
	warnings   []string
	onProgress func(message string)
}

// Run executes task and returns its result. masker learns every secret on the way. onProgress may be nil.
func (m *Module) Run(
	ctx context.Context, task *args.Task, userAgent string, masker *result.Masker, onProgress func(message string),
) map[string]any {
	i := &Invocation{
		Task: task, Masker: masker,
		module: m, specs: m.ListSpecs(), userAgent: userAgent, startTime: time.Now(), onProgress: onProgress,
	}
	masker.SetLayout(m.Layout)
	var fields map[string]any
	err := i.decode()
	if err == nil {
		fields, err = m.RunTask(ctx, i)
	}
	if err != nil {
		fields = result.NewFailure(errors.New(i.FormatError(err)))
	}
	i.addCommonKeys(fields)
	return fields
}

func (i *Invocation) decode() (err error) {
	key, limit := i.module.Layout.EntriesKey, i.module.MaxEntries
	if entries, _ := i.Task.Params[key].([]any); limit > 0 && len(entries) > limit {
		return NewEntryLimitError(key, len(entries), limit)
	}
	i.Masker.Add(args.ListSecrets(i.specs, i.Task.Params)...)
	i.Masker.Add(arm.ListSecrets(i.Task.Params)...)
	i.Masker.Add(option.ListOverrideSecrets(i.Task.Params)...)
	i.Values, i.warnings, err = args.Decode(i.specs, i.Task.Params)
	// Overrides that were given as a string show their secrets only now.
	i.Masker.Add(option.ListOverrideSecrets(i.Values)...)
	return err
}

// NewEntryLimitError returns the error for a list option name that has count entries, more than limit.
func NewEntryLimitError(name string, count, limit int) error {
	return fmt.Errorf("%s: %d entries are more than the limit of %d. Split them over several tasks, "+
		"as with the batch filter",
		name, count, limit)
}

func (i *Invocation) addCommonKeys(fields map[string]any) {
	if i.Client != nil {
		fields["subscription_id"], fields["auth_source"] = i.Client.SubscriptionID, i.Client.AuthSource
		i.warnings = append(i.warnings, i.Client.Warnings...)
		if err := i.Client.Close(); err != nil {
			i.warnings = append(i.warnings, i.FormatError(err))
		}
	}
	moduleWarnings, _ := fields["warnings"].([]string)
	if warnings := slices.Concat(i.warnings, moduleWarnings); len(warnings) > 0 && i.Task.NoLog {
		// Ansible prints warnings even under no_log, and they quote the task.
		fields["warnings"] = []string{fmt.Sprintf("no_log hides this task's warnings (%d). "+
			"Run it without no_log to read them.", len(warnings))}
	} else if len(warnings) > 0 {
		fields["warnings"] = warnings
	}
	if i.Values != nil {
		// A fleet's entries would double the work of reading the result.
		specs := slices.DeleteFunc(slices.Clone(i.specs),
			func(spec args.Spec) bool { return spec.Name == i.module.Layout.EntriesKey })
		fields["invocation"] = map[string]any{"module_args": option.RedactValues(specs, i.Values)}
	}
}

// FormatError returns err as the masked text of a result.
func (i *Invocation) FormatError(err error) string {
	return i.Masker.FormatError(err, func(word string) bool {
		return slices.ContainsFunc(i.module.Options, func(o option.Option) bool { return o.Name == word })
	})
}

const defaultTimeoutSeconds = 3600

// NewTimeoutOption declares operation_timeout, which every module has.
func NewTimeoutOption(help string) option.Option {
	return option.Option{
		Name: "operation_timeout", Type: args.Int, Default: defaultTimeoutSeconds,
		EncodeValue: option.ValidateRange(1, 7*24*3600), Help: help,
	}
}

// GetTimeout returns the operation_timeout in values.
func GetTimeout(values args.Values) time.Duration {
	return time.Duration(cmp.Or(values.GetInt("operation_timeout"), defaultTimeoutSeconds)) * time.Second
}

// ApplyOperationTimeout returns ctx limited to what remains of the task's operation_timeout.
func (i *Invocation) ApplyOperationTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return reconcile.ApplyOperationTimeout(ctx, GetTimeout(i.Values), time.Since(i.startTime))
}

// Connect authenticates and sets Client. A module validates its input first, so that bad input costs no request.
func (i *Invocation) Connect(ctx context.Context) (err error) {
	if err := option.Validate([]option.Option{NewTimeoutOption("")}, i.Values, "", option.Scope{}); err != nil {
		return err
	}
	ctx, cancel := i.ApplyOperationTimeout(ctx)
	defer cancel()
	runCache := i.Task.Internal["_ansible_azure_rm_vm_cache"]
	i.Masker.Add(arm.GetString(runCache, "key"))
	i.Client, err = azure.Connect(ctx, azure.Settings{
		Values: i.Values, CheckMode: i.Task.CheckMode, UserAgent: i.userAgent, DeletableTypes: i.module.DeletableTypes,
		CacheDir: arm.GetString(runCache, "dir"), CacheKey: arm.GetString(runCache, "key"),
		AddSecret: i.Masker.Add, Mask: i.Masker.MaskText, IsSubscriptionOptional: i.IsSubscriptionOptional,
	})
	return err
}

// consistencyVariable sets, in seconds, how long a resource that a task needs is awaited.
const consistencyVariable, defaultConsistencySeconds = "AZURE_RM_VM_CONSISTENCY_TIMEOUT", "10"

// Reconcile brings targets to their desired state and returns the task's result. With isFleet,
// that has one entry for each target. Connect must have succeeded, unless there is no target.
func (i *Invocation) Reconcile[D any](ctx context.Context, targets []reconcile.Target[D],
	isFleet bool) (map[string]any, error) {
	setting := cmp.Or(strings.TrimSpace(os.Getenv(consistencyVariable)), defaultConsistencySeconds)
	seconds, err := strconv.ParseUint(setting, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%s is %q: set it to a number of seconds, such as 30", consistencyVariable, setting)
	}
	runner := &reconcile.Runner{
		Client: i.Client, Masker: i.Masker, FormatError: i.FormatError, CheckMode: i.Task.CheckMode, Diff: i.Task.Diff,
		StartTime: i.startTime, ConsistencyTimeout: time.Duration(seconds) * time.Second,
		MaxParallel: i.Values.GetInt("max_parallel"), MaxFailures: i.Values.GetInt("max_failures"),
		OnProgress: i.ReportProgress,
	}
	if isFleet {
		runner.EntriesKey = i.module.Layout.EntriesKey
	}
	return runner.Run(ctx, targets)
}
