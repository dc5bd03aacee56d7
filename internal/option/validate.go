package option

import (
	"cmp"
	"errors"
	"fmt"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// ErrUnset is returned by an Encoder whose value is equivalent to omitting the option.
var ErrUnset = errors.New("unset")

// defaultMaxItems is the limit for a list and for the values of an override. It is
// Azure's limit for security rules, and above its limits for everything else.
const defaultMaxItems = 1000

// Validate returns every error in values that shows without reading Azure. Option names start with prefix.
func Validate(options []Option, values args.Values, prefix string, scope Scope) error {
	var errs []error
	for index := range options {
		if o := &options[index]; values.Has(o.Name) {
			errs = append(errs, o.validate(values, prefix+o.Name, scope))
		}
	}
	return errors.Join(errs...)
}

func (o *Option) validate(values args.Values, name string, scope Scope) error {
	items := values.GetList(o.Name)
	if limit := cmp.Or(o.MaxItems, defaultMaxItems); len(items) > limit {
		return fmt.Errorf("%s: %d items are more than the limit of %d", name, len(items), limit)
	}
	errs := []error{Validate(o.Suboptions, values.GetDict(o.Name), name+".", scope)}
	for index, item := range items {
		if entry, ok := item.(args.Values); ok {
			errs = append(errs, Validate(o.Suboptions, entry, fmt.Sprintf("%s[%d].", name, index), scope))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if _, err := o.encode(values[o.Name], scope); err != nil && !errors.Is(err, ErrUnset) {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// encode returns the ARM form of value: objects from the suboptions' paths, IDs
// from names, and then the result of the option's own EncodeValue.
func (o *Option) encode(value any, scope Scope) (any, error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	encodedItems := make([]any, len(items))
	for index, item := range items {
		encoded, err := o.encodeItem(item, scope)
		if err != nil {
			return nil, err
		}
		encodedItems[index] = encoded
	}
	value = encodedItems
	if !isList {
		value = encodedItems[0]
	}
	if o.EncodeValue == nil {
		return value, nil
	}
	return o.EncodeValue(value, scope)
}

func (o *Option) encodeItem(item any, scope Scope) (any, error) {
	switch item := item.(type) {
	case string:
		if o.ReferenceType != "" {
			id, err := scope.BaseID.Resolve(o.ReferenceType, item)
			return id.String(), err
		}
	case args.Values:
		if o.CustomPlanner {
			break
		}
		if settings := BuildSettings(o.Suboptions, item, "", nil, scope); len(settings) > 0 {
			return BuildBody(settings), nil
		}
	}
	return item, nil
}

// BuildBody returns the ARM object that holds the desired value of each setting.
func BuildBody(settings []Setting) arm.Doc {
	edits := make([]arm.Edit, len(settings))
	for index, setting := range settings {
		edits[index] = arm.Edit{Path: setting.Path, Value: setting.Desired}
	}
	return arm.ApplyEdits(nil, edits)
}
