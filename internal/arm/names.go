package arm

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A nameRule is what Azure accepts as the name of a resource.
type nameRule struct {
	// isFirst, isInner and isLast test the characters in those positions.
	isFirst, isInner, isLast func(rune) bool
	maxLength                int
	description              string
}

func isAlphanumeric(c rune) bool {
	return c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

func isWordCharacter(c rune) bool { return isAlphanumeric(c) || c == '_' }

func isNameCharacter(c rune) bool { return isWordCharacter(c) || c == '.' || c == '-' }

func isGroupCharacter(c rune) bool {
	return unicode.In(c, unicode.L, unicode.M, unicode.N) || strings.ContainsRune("_.()-", c)
}

const standardDescription = "letters, digits, '.', '_' and '-', " +
	"starting with a letter or digit and ending with one or '_'"

var (
	standardName = nameRule{isAlphanumeric, isNameCharacter, isWordCharacter, 80, standardDescription}
	shortName    = nameRule{isAlphanumeric, isNameCharacter, isWordCharacter, 64, standardDescription}
	groupName    = nameRule{
		isGroupCharacter, isGroupCharacter, func(c rune) bool { return c != '.' },
		90, "letters, digits, '_', '-', '.' and brackets, not ending with '.'",
	}
	// segmentName serves the types without a rule of their own. It restricts a name to one URL segment.
	segmentName = nameRule{
		isWordCharacter, isNameCharacter, isNameCharacter,
		128, "letters, digits, '.', '_' and '-', not starting with '.' or '-'",
	}
)

func (rule *nameRule) validate(displayType, name string) error {
	first, _ := utf8.DecodeRuneInString(name)
	last, _ := utf8.DecodeLastRuneInString(name)
	if !rule.isFirst(first) || !rule.isLast(last) || utf8.RuneCountInString(name) > rule.maxLength ||
		strings.TrimLeftFunc(name, rule.isInner) != "" {
		return fmt.Errorf(
			"%q is not a valid %s name: use 1 to %d %s",
			name,
			displayType,
			rule.maxLength,
			rule.description,
		)
	}
	return nil
}

// ValidateName returns an error unless name is safe as one segment of a URL.
func ValidateName(displayType, name string) error { return segmentName.validate(displayType, name) }

// ValidateNetworkName returns an error unless name meets the rule for network resources and their children.
func ValidateNetworkName(displayType, name string) error {
	return standardName.validate(displayType, name)
}

// ValidateGroupName returns an error unless name meets Azure's rule for resource groups.
func ValidateGroupName(name string) error { return groupName.validate("resource group", name) }

// Validate returns an error unless every name in the ID meets Azure's rules.
func (id ID) Validate() error {
	if err := cmp.Or(ValidateName("subscription", id.Subscription), ValidateGroupName(id.Group)); err != nil {
		return err
	}
	depth, info := strings.Count(id.Type, "/"), id.GetTypeInfo()
	names := strings.SplitN(id.Name, "/", depth)
	if len(names) != depth {
		return fmt.Errorf("%q does not say which %s it means: give its ID, or PARENT/NAME", id.Name, info.DisplayName)
	}
	for _, name := range names {
		if err := cmp.Or(info.nameRule, &segmentName).validate(info.DisplayName, name); err != nil {
			return err
		}
	}
	return nil
}
