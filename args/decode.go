package args

import (
	"encoding/json"
	"strings"
)

// Decode validates params against specs and converts each value as Ansible does. It returns all validation errors as
// one error, with nil values. It applies no defaults and does not modify params.
func Decode(specs []Spec, params map[string]any) (values Values, warnings []string, err error) {
	var d decoder
	values = d.decodeOptions(&Spec{Options: specs}, params)
	if err := d.errors.asError(); err != nil {
		return nil, d.warnings.listMessages("warnings"), err
	}
	return values, d.warnings.listMessages("warnings"), nil
}

// A decoder collects errors and warnings. Its decode methods return nil for a value that is unset or invalid.
type decoder struct {
	path             path
	errors, warnings messageList
}

func (d *decoder) decodeOptions(parent *Spec, params map[string]any) Values {
	values := make(Values, min(len(params), len(parent.Options)))
	remainingCount := len(params)
	for i := range parent.Options {
		spec := &parent.Options[i]
		if remainingCount == 0 && !spec.Required {
			continue
		}
		name, keyCount := d.resolveAlias(spec, params)
		remainingCount -= keyCount
		if keyCount > 0 || spec.Required {
			d.decodeOption(spec, name, params[name], values)
		}
	}
	if remainingCount > 0 {
		d.reportUnknownOptions(parent, params)
	}
	return values
}

// resolveAlias returns the key of params that holds the value for spec, and how many of spec's names are keys of
// params. As in Ansible, an alias takes precedence over the canonical name.
func (d *decoder) resolveAlias(spec *Spec, params map[string]any) (name string, count int) {
	name = spec.Name
	if _, ok := params[name]; ok {
		count++
	}
	for _, alias := range spec.Aliases {
		value, ok := params[alias]
		if !ok {
			continue
		}
		count++
		switch chosen := params[name]; {
		case !isUnset(value) && !isUnset(chosen):
			d.warnings.add(func() string {
				return "Both option " + d.path.formatChild(name) + " and its alias " + alias +
					" are set; " + alias + " is used."
			})
			name = alias
		case !isUnset(value) || chosen == nil:
			name = alias
		}
	}
	return name, count
}

func isUnset(value any) bool {
	return value == nil || value == "" || isOmitted(value)
}

func (d *decoder) decodeOption(spec *Spec, name string, rawValue any, values Values) {
	d.path.push(pathSegment{name: name, secret: spec.Secret})
	defer d.path.pop()
	switch {
	case spec.Required && (isBlank(rawValue) || isOmitted(rawValue)):
		d.addError("is required, but is missing or empty; give it a value")
	case spec.RejectEmpty && isBlank(rawValue):
		d.addError(emptyValueError)
	case spec.KeepEmpty && rawValue == "":
		values[spec.Name] = ""
	default:
		if value := d.decodeValue(spec, spec.Type, rawValue); value != nil {
			values[spec.Name] = value
		}
	}
}

const emptyValueError = "is empty or null, as from a variable without a value; give it a value or omit it"

// decodeValue returns rawValue, an option or one of its list items, converted to valueType.
func (d *decoder) decodeValue(spec *Spec, valueType Type, rawValue any) any {
	if isUnset(rawValue) {
		return nil
	}
	switch valueType {
	case List:
		return d.decodeList(spec, rawValue)
	case Dict:
		return d.decodeDict(spec, rawValue)
	case Raw:
		if isDictValue(spec, rawValue) {
			return d.decodeDict(spec, rawValue)
		}
		return removeOmitted(rawValue)
	case Bool:
		return convertScalar(d, rawValue, toBool, "true or false")
	case Int:
		return convertScalar(d, rawValue, toInt, "an integer")
	case Float:
		return convertScalar(d, rawValue, toFloat, "a finite number")
	default:
		return d.decodeString(spec, valueType, rawValue)
	}
}

func convertScalar[T any](d *decoder, rawValue any, convert func(any) (T, bool), expectedType string) any {
	value, ok := convert(rawValue)
	if !ok {
		d.addTypeError(expectedType, rawValue, "")
		return nil
	}
	return value
}

func (d *decoder) decodeString(spec *Spec, valueType Type, rawValue any) any {
	text, ok := FormatScalar(rawValue)
	_, isNumber := rawValue.(json.Number)
	_, isBool := rawValue.(bool)
	switch {
	case isNumber && spec.RejectNumber:
		d.addTypeError(
			"a quoted string",
			rawValue,
			"an unquoted number is ambiguous, because YAML reads 19:30 as 1170, "+
				"0730 as 472 and 1.10 as 1.1; put the value in quotes",
		)
		return nil
	case len(spec.Choices) > 0:
		if choice, ok := matchChoice(spec.Choices, text); ok {
			return choice
		}
		if ok && spec.OpenChoices && !isBool && !isBlank(rawValue) {
			return text
		}
		d.addTypeError("one of "+formatChoices(spec.Choices), rawValue, "")
		return nil
	case !ok:
		d.addTypeError("a string", rawValue,
			`give one value, or end its template with "| to_json" to pass JSON as a string`)
		return nil
	case valueType == Path:
		return expandPath(text)
	}
	return text
}

// isDictValue reports whether rawValue, of type Raw, is decoded by spec.Options. Ansible 2.14 converts a JSON string
// to a dictionary and 2.20 does not.
func isDictValue(spec *Spec, rawValue any) bool {
	_, isDict := rawValue.(map[string]any)
	text, _ := rawValue.(string)
	return len(spec.Options) > 0 && (isDict || startsWithBracket(text, "{"))
}

func (d *decoder) decodeDict(spec *Spec, rawValue any) any {
	var dict map[string]any
	switch rawValue := rawValue.(type) {
	case map[string]any:
		dict = rawValue
	case string:
		var err error
		dict, err = parseDict(rawValue)
		if err != nil {
			d.addError(err.Error() + formatRequiredKeys(spec))
			return nil
		}
	default:
		d.addError("must be a dictionary, but is " + describeType(rawValue) +
			`; write it as "key: value" lines, with no dash before them`)
		return nil
	}
	if len(spec.Options) == 0 {
		return removeOmitted(dict)
	}
	return d.decodeOptions(spec, dict)
}

func formatRequiredKeys(spec *Spec) string {
	var names []string
	for _, option := range spec.Options {
		if option.Required {
			names = append(names, option.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " with " + strings.Join(names, " and ")
}

func (d *decoder) decodeList(spec *Spec, rawValue any) any {
	switch rawValue := rawValue.(type) {
	case []any:
		return d.decodeItems(spec, rawValue)
	case map[string]any:
		d.addTypeError("a list", rawValue, `put "- " before each entry, even if there is only one`)
		return nil
	case string:
		items, err := parseList(rawValue)
		if err != nil {
			d.addError(err.Error())
			return nil
		}
		return d.decodeItems(spec, items)
	}
	return d.decodeItems(spec, []any{rawValue})
}

// decodeItems returns rawItems converted to spec.Elements, without omit placeholders. A blank item is an error:
// dropping it would turn a variable without a value into a default, or remove a filter.
func (d *decoder) decodeItems(spec *Spec, rawItems []any) []any {
	valueType := spec.Elements
	if valueType == List { // One spec cannot describe the items of inner lists.
		valueType = Raw
	}
	items := make([]any, 0, len(rawItems))
	for i, item := range rawItems {
		d.path.push(pathSegment{index: i})
		if isBlank(item) {
			d.addError(emptyValueError)
		} else if value := d.decodeValue(spec, valueType, item); value != nil {
			items = append(items, value)
		}
		d.path.pop()
	}
	return items
}

// isBlank reports whether value is null or a string of only whitespace.
func isBlank(value any) bool {
	text, isString := value.(string)
	return value == nil || isString && strings.TrimSpace(text) == ""
}

func formatChoices(choices []string) string {
	return `"` + strings.Join(choices, `", "`) + `"`
}
