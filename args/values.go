package args

// Values holds decoded options by canonical name. An option that is omitted, null or "" has no key; [] and {} are
// preserved.
//
// A value is a string, bool, int, float64, []any, Values (a dictionary with Options) or map[string]any (one without).
// Raw values and the contents of a map[string]any are as in JSON, with json.Number for numbers.
//
// Every getter returns the zero value for an unset option and works on nil.
type Values map[string]any

// Has reports whether the option is set.
func (v Values) Has(name string) bool {
	_, ok := v[name]
	return ok
}

// GetString returns a String or Path option.
func (v Values) GetString(name string) string { return get[string](v, name) }

// GetBool returns a Bool option.
func (v Values) GetBool(name string) bool { return get[bool](v, name) }

// GetInt returns an Int option.
func (v Values) GetInt(name string) int { return get[int](v, name) }

// GetList returns a List option.
func (v Values) GetList(name string) []any { return get[[]any](v, name) }

// GetStrings returns the strings of a List option: empty but not nil for [].
func (v Values) GetStrings(name string) []string { return filterByType[string](v.GetList(name)) }

// GetDict returns a Dict option that has Options.
func (v Values) GetDict(name string) Values { return get[Values](v, name) }

// GetDicts returns the items of a List option that were decoded by Options.
func (v Values) GetDicts(name string) []Values { return filterByType[Values](v.GetList(name)) }

// GetMap returns a Dict option that has no Options.
func (v Values) GetMap(name string) map[string]any { return get[map[string]any](v, name) }

func get[T any](v Values, name string) T {
	value, _ := v[name].(T)
	return value
}

func filterByType[T any](list []any) []T {
	if list == nil {
		return nil
	}
	items := make([]T, 0, len(list))
	for _, element := range list {
		if item, ok := element.(T); ok {
			items = append(items, item)
		}
	}
	return items
}
