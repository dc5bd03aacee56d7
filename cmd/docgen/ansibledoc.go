package main

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/framework"
)

// These types are the schema of ansible-doc.
type (
	moduleDoc struct {
		Module      string                  `yaml:"module"`
		Summary     string                  `yaml:"short_description"`
		Description []string                `yaml:"description"`
		Author      []string                `yaml:"author"`
		Attributes  map[string]attributeDoc `yaml:"attributes"`
		Options     map[string]optionDoc    `yaml:"options"`
	}
	attributeDoc struct {
		Description string `yaml:"description"`
		Support     string `yaml:"support"`
	}
	optionDoc struct {
		Description []string             `yaml:"description"`
		Type        string               `yaml:"type"`
		Elements    string               `yaml:"elements,omitempty"`
		Required    bool                 `yaml:"required,omitempty"`
		Default     any                  `yaml:"default,omitempty"`
		Choices     []string             `yaml:"choices,omitempty,flow"`
		Aliases     []string             `yaml:"aliases,omitempty,flow"`
		Suboptions  map[string]optionDoc `yaml:"suboptions,omitempty"`
	}
	returnDoc struct {
		Description string `yaml:"description"`
		Type        string `yaml:"type"`
		Returned    string `yaml:"returned"`
	}
)

// renderSidecar returns the NAME.yml that ansible-doc reads for a binary module.
func renderSidecar(p page) (string, error) {
	text, err := encodeYAML(map[string]any{
		"DOCUMENTATION": buildModuleDoc(p),
		"EXAMPLES":      p.Examples,
		"RETURN":        buildReturnDocs(p.ListReturnValues()),
	})
	return "# " + generatedNotice + "\n" + text, err
}

func buildModuleDoc(p page) moduleDoc {
	return moduleDoc{
		Module:      p.Name,
		Summary:     p.Summary,
		Description: convertMarkup(p.Description...),
		Author:      []string{"the azure_rm_vm authors"},
		Attributes: map[string]attributeDoc{
			"check_mode": {Description: "Runs in check mode, where it writes nothing.", Support: "full"},
		},
		Options: buildOptionDocs(p.ListSpecs()),
	}
}

func buildOptionDocs(specs []args.Spec) map[string]optionDoc {
	docs := map[string]optionDoc{}
	for _, spec := range specs {
		doc := optionDoc{
			Description: convertMarkup(listHelp(spec)...),
			Type:        spec.Type.String(),
			Required:    spec.Required,
			Default:     spec.Default,
			Choices:     listClosedChoices(spec),
			Aliases:     spec.Aliases,
			Suboptions:  buildOptionDocs(listSuboptions(spec)),
		}
		if spec.Type == args.List {
			doc.Elements = spec.Elements.String()
		}
		docs[spec.Name] = doc
	}
	return docs
}

func buildReturnDocs(returns []framework.ReturnValue) map[string]returnDoc {
	docs := map[string]returnDoc{}
	for _, r := range returns {
		docs[r.Name] = returnDoc{Description: convertMarkup(r.Help)[0], Type: r.Type, Returned: r.When}
	}
	return docs
}

// maxListedEntryOptions is the maximum number of suboptions of vms that the docs repeat.
const maxListedEntryOptions = 20

// repeatsTaskOptions reports whether the entries of spec accept the task's own options, too many to document twice.
func repeatsTaskOptions(spec args.Spec) bool {
	return spec.Name == "vms" && len(spec.Options) > maxListedEntryOptions
}

// listHelp returns the paragraphs that describe spec.
func listHelp(spec args.Spec) []string {
	paragraphs := []string{spec.Help}
	if repeatsTaskOptions(spec) {
		paragraphs = append(paragraphs,
			"An entry takes the options that describe a VM, under the same names as in the task.")
	}
	if spec.OpenChoices {
		paragraphs = append(paragraphs,
			"Known values: "+formatCode(spec.Choices...)+". Any other value is sent to Azure unchanged.")
	}
	return paragraphs
}

// listClosedChoices returns the only values that spec accepts, or nil.
func listClosedChoices(spec args.Spec) []string {
	if spec.OpenChoices {
		return nil
	}
	return spec.Choices
}

// listSuboptions returns the suboptions of spec that the docs list.
func listSuboptions(spec args.Spec) []args.Spec {
	if repeatsTaskOptions(spec) {
		return nil
	}
	return spec.Options
}

var codeSpanPattern = regexp.MustCompile("`[^`]*`")

// convertMarkup returns paragraphs with each `code` span as Ansible's C(code).
func convertMarkup(paragraphs ...string) []string {
	var converted []string
	for _, paragraph := range paragraphs {
		converted = append(converted, codeSpanPattern.ReplaceAllStringFunc(paragraph, func(span string) string {
			if strings.Contains(span, ")") { // C(...) cannot escape a parenthesis
				return span
			}
			return "C(" + strings.Trim(span, "`") + ")"
		}))
	}
	return converted
}

func encodeYAML(value any) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}
