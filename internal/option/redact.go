package option

import "azure_rm_vm/args"

// RedactValues returns decoded values as plain JSON without secrets.
// The hash in the power restore tag covers this form, so it is stored data.
func RedactValues(specs []args.Spec, values args.Values) map[string]any {
	redacted := make(map[string]any, len(values))
	for index := range specs {
		if value, given := values[specs[index].Name]; given {
			redacted[specs[index].Name] = redactValue(&specs[index], value)
		}
	}
	return redacted
}

func redactValue(spec *args.Spec, value any) any {
	if spec.Secret {
		return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
	}
	switch value := value.(type) {
	case args.Values:
		return RedactValues(spec.Options, value)
	case []any:
		items := make([]any, len(value))
		for index, item := range value {
			items[index] = redactValue(spec, item)
		}
		return items
	}
	if spec.Name == OverridesName {
		return OverrideSecrets.Redact(value)
	}
	return value
}

// ListOverrideSecrets returns the secrets in every arm_overrides option under value, at any depth.
func ListOverrideSecrets(value any) []string {
	var secrets []string
	switch value := value.(type) {
	case args.Values:
		return ListOverrideSecrets(map[string]any(value))
	case map[string]any:
		for name, item := range value {
			if name == OverridesName {
				secrets = append(secrets, OverrideSecrets.ListSecrets(item)...)
			} else {
				secrets = append(secrets, ListOverrideSecrets(item)...)
			}
		}
	case []any:
		for _, item := range value {
			secrets = append(secrets, ListOverrideSecrets(item)...)
		}
	}
	return secrets
}
