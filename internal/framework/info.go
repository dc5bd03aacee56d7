package framework

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/observe"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/internal/resource"
)

// An InfoDefinition declares a module that lists resources. All its functions are pure.
type InfoDefinition struct {
	Name string
	Docs Docs
	Kind *resource.Kind
	// Options are the module's own. NewInfoModule adds resource_group, name, tags and operation_timeout, as far as
	// they apply.
	Options []option.Option
	// ParentOption is the one of Options that names the parent of a child resource.
	ParentOption string
	// ResultKey holds the list. With a dot, such as in ansible_info.disks, it is nested.
	ResultKey string
	// IdentifierKeys are those of result.Layout.
	IdentifierKeys []string
	// InlinesReferences is that of observe.Loader.
	InlinesReferences bool

	// ListCompanions, if set, returns the lists to load together with an unfiltered list of scope.
	ListCompanions func(scope arm.ID) []cache.Companion
	// ListPrefetchRequests, if set, returns the reads that an entry will probably need. doc is nil unless a list has
	// returned it.
	ListPrefetchRequests func(task resource.Task, doc arm.Doc) []cache.Request
	// FormatEntry returns the entry for doc, the body of task.ID, or nil to leave it out.
	FormatEntry func(reader *cache.Reader, task resource.Task, doc arm.Doc) map[string]any
}

// NewInfoModule returns the module for definition. A blank filter is an error, because it would widen the result.
func NewInfoModule(definition InfoDefinition) *Module {
	plural := arm.ID{Type: definition.Kind.Type}.GetDisplayType() + "s"
	var options []option.Option
	if definition.Kind.Type != arm.ResourceGroup {
		options = append(options, option.Option{
			Name: "resource_group", RejectEmpty: true,
			Help: "Only the " + plural + " of this group. A missing group gives an empty list.",
		})
	}
	options = append(options, option.Option{Name: "name", RejectEmpty: true,
		Help: "Only the " + plural + " of this name, or the one with this ID."})
	if !definition.Kind.HasNoTags {
		options = append(options, option.Option{
			Name: "tags", Type: args.List, RejectEmpty: true,
			Help: "Only the " + plural + " that have all of these tags, each as `key` or `key:value`. " +
				"Keys compare without case.",
		})
	}
	definition.Options = slices.Concat(options, definition.Options,
		[]option.Option{NewTimeoutOption("Seconds that the task may take.")})
	module := &Module{Name: definition.Name, Docs: definition.Docs, Options: definition.Options,
		RunTask: definition.runTask}
	module.Layout.IdentifierKeys = definition.IdentifierKeys
	return module
}

func (d *InfoDefinition) runTask(ctx context.Context, invocation *Invocation) (map[string]any, error) {
	scope, isSingle, err := d.parseScope(invocation.Values)
	if err != nil {
		return nil, err
	}
	if err := invocation.Connect(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := invocation.ApplyOperationTimeout(ctx)
	defer cancel()
	loader, ids := observe.NewLoader(invocation.Client), []arm.ID{invocation.ResolveSubscription(scope)}
	loader.InlinesReferences = d.InlinesReferences
	if !isSingle {
		ids, err = d.listResources(ctx, loader, ids[0], invocation.Values)
		if err != nil {
			return nil, err
		}
	}
	entries, err := d.loadEntries(ctx, loader, invocation, ids)
	if err != nil {
		return nil, err
	}
	if outer, inner, isNested := strings.Cut(d.ResultKey, "."); isNested {
		return map[string]any{"changed": false,
			outer: reconcile.EncodeEntry(invocation.Masker, map[string]any{inner: entries})}, nil
	}
	return map[string]any{"changed": false, d.ResultKey: entries}, nil
}

// parseScope returns what values asks about: one resource, or else a list.
func (d *InfoDefinition) parseScope(values args.Values) (scope arm.ID, isSingle bool, err error) {
	address := Address{Type: d.Kind.Type, ParentOption: d.ParentOption}
	scope, err = address.ParseScope(values)
	isSingle = values.Has("name") &&
		(scope.Group != "" || scope.Is(arm.ResourceGroup) || arm.IsID(strings.TrimSpace(values.GetString("name"))))
	if err == nil && isSingle {
		scope, err = address.ParseID(values)
	}
	if err == nil {
		err = option.Validate(d.Options, values, "", option.Scope{BaseID: scope, Task: values})
	}
	return scope, isSingle, err
}

// usesCompanions reports whether values selects a whole list, whose companions then replace the prefetch of each entry.
func (d *InfoDefinition) usesCompanions(values args.Values) bool {
	return d.ListCompanions != nil && !values.Has("name") && len(values.GetList("tags")) == 0
}

func (d *InfoDefinition) listResources(ctx context.Context, loader *observe.Loader, scope arm.ID,
	values args.Values) ([]arm.ID, error) {
	request := cache.NewListRequest(scope.GetListPath())
	if d.usesCompanions(values) {
		request.Companions = d.ListCompanions(scope)
	}
	ids, err := loader.Load(ctx, observe.Job[[]arm.ID]{
		Evaluate: func(reader *cache.Reader) []arm.ID { return reader.RequireResponse(request).IDs },
	})
	name := strings.TrimSpace(values.GetString("name"))
	hasOtherName := func(id arm.ID) bool { return values.Has("name") && !strings.EqualFold(id.Name, name) }
	return slices.DeleteFunc(slices.Clone(ids), hasOtherName), err
}

func (d *InfoDefinition) loadEntries(ctx context.Context, loader *observe.Loader, invocation *Invocation,
	ids []arm.ID) ([]json.RawMessage, error) {
	filters := invocation.Values.GetStrings("tags")
	jobs := make([]observe.Job[map[string]any], len(ids))
	for index, id := range ids {
		task := resource.Task{ID: id, Values: invocation.Values, CheckMode: invocation.Task.CheckMode}
		if d.ListPrefetchRequests != nil && !d.usesCompanions(invocation.Values) {
			jobs[index].ListPrefetchRequests = func(reader *cache.Reader) []cache.Request {
				return d.ListPrefetchRequests(task, reader.GetResource(id))
			}
		}
		jobs[index].Evaluate = func(reader *cache.Reader) map[string]any {
			doc := reader.RequireResource(id)
			isUnmatched := func(filter string) bool { return !matchesTagFilter(doc, filter) }
			if doc == nil || slices.ContainsFunc(filters, isUnmatched) {
				return nil
			}
			return d.FormatEntry(reader, task, doc)
		}
	}
	entries, errs := make([]json.RawMessage, len(ids)), make([]error, len(ids))
	err := loader.LoadAll(ctx, jobs, func(index int, entry map[string]any, err error) {
		errs[index] = err
		if entry != nil {
			entries[index] = reconcile.EncodeEntry(invocation.Masker, entry)
		}
	})
	entries = slices.DeleteFunc(entries, func(entry json.RawMessage) bool { return entry == nil })
	return entries, cmp.Or(append(errs, err)...)
}

// matchesTagFilter compares each tag of doc with the whole filter, because a key or a value may contain a colon.
func matchesTagFilter(doc arm.Doc, filter string) bool {
	for key, value := range arm.GetObject(doc, "tags") {
		if len(filter) >= len(key) && strings.EqualFold(filter[:len(key)], key) {
			if rest := filter[len(key):]; rest == "" || rest == ":"+arm.FormatScalar(value) {
				return true
			}
		}
	}
	return false
}
