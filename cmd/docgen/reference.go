package main

import (
	"fmt"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/option"
)

const optionTableHeader = "| Option | Type | Description |\n| --- | --- | --- |\n"

// renderIndex returns docs/reference.md, which links each module's page and lists the options common to all.
func renderIndex(pages []page) string {
	var out strings.Builder
	fmt.Fprintf(&out, "<!-- %s -->\n\n# Reference\n\n", generatedNotice)
	fmt.Fprintf(&out, "In the collection, a module's name starts with `%s.`. `ansible-doc` shows the same text.\n\n",
		collectionName)
	out.WriteString("| Module | Purpose |\n| --- | --- |\n")
	for _, p := range pages {
		writeRow(&out, fmt.Sprintf("[`%s`](modules/%[1]s.md)", p.Name), p.Summary)
	}
	out.WriteString("\n## Connection options\n\nEvery module accepts these options.\n\n" + optionTableHeader)
	writeOptions(&out, "", azure.Options())
	return out.String()
}

// renderReferencePage returns docs/modules/NAME.md.
func renderReferencePage(p page) string {
	var out strings.Builder
	fmt.Fprintf(&out, "<!-- %s -->\n\n# %s\n\n%s.\n", generatedNotice, p.Name, p.Summary)
	for _, paragraph := range p.Description {
		fmt.Fprintf(&out, "\n%s\n", paragraph)
	}
	if len(p.Aliases) > 0 {
		fmt.Fprintf(&out, "\nIn the collection, %s redirects to this module.\n", formatCode(p.Aliases...))
	}

	out.WriteString("\n## Options\n\nThe module also accepts the " +
		"[connection options](../reference.md#connection-options).\n\n" + optionTableHeader)
	writeOptions(&out, "", option.ListSpecs(p.Options))

	out.WriteString("\n## Return values\n\n| Key | Type | Returned | Description |\n| --- | --- | --- | --- |\n")
	for _, value := range p.ListReturnValues() {
		writeRow(&out, formatCode(value.Name), value.Type, value.When, value.Help)
	}
	if p.Examples != "" {
		fmt.Fprintf(&out, "\n## Examples\n\n```yaml\n%s```\n", p.Examples)
	}
	return out.String()
}

// writeOptions writes a table row for each of specs and their suboptions. prefix is the path of their parent.
func writeOptions(out *strings.Builder, prefix string, specs []args.Spec) {
	for _, spec := range specs {
		name, typeName := prefix+spec.Name, spec.Type.String()
		childPrefix := name + "."
		if spec.Type == args.List {
			typeName += " of " + spec.Elements.String()
			childPrefix = name + "[]."
		}
		if spec.Required {
			typeName += ", required"
		}
		writeRow(out, formatCode(name), typeName, strings.Join(append(listHelp(spec), listAttributes(spec)...), " "))
		writeOptions(out, childPrefix, listSuboptions(spec))
	}
}

// listAttributes returns a sentence for each attribute of spec that ansible-doc shows in a separate field.
func listAttributes(spec args.Spec) []string {
	var sentences []string
	if choices := listClosedChoices(spec); len(choices) > 0 {
		sentences = append(sentences, "Choices: "+formatCode(choices...)+".")
	}
	if spec.Default != nil {
		sentences = append(sentences, "Default: "+formatCode(fmt.Sprint(spec.Default))+".")
	}
	if len(spec.Aliases) > 0 {
		sentences = append(sentences, "Aliases: "+formatCode(spec.Aliases...)+".")
	}
	return sentences
}

var cellEscaper = strings.NewReplacer("|", `\|`, "\n", " ")

func writeRow(out *strings.Builder, cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(out, "| %s ", cellEscaper.Replace(cell))
	}
	out.WriteString("|\n")
}

// formatCode returns values as comma-separated code spans.
func formatCode(values ...string) string {
	return "`" + strings.Join(values, "`, `") + "`"
}
