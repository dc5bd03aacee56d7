package compute

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/scope"
)

const (
	userDataPath = "properties.userData"
	maxDataBytes = 65535
)

// encodeData returns custom data or user data in base64.
func encodeData(value any, _ option.Scope) (any, error) {
	text := arm.FormatScalar(value)
	if len(text) > maxDataBytes {
		return nil, fmt.Errorf("it has %d bytes, but Azure accepts at most %d: have the guest download the rest",
			len(text), maxDataBytes)
	}
	return base64.StdEncoding.EncodeToString([]byte(text)), nil
}

// ListPrefetchRequests returns the reads that the VM's own options need: user data is returned only on request.
func ListPrefetchRequests(task resource.Task) []cache.Request {
	_, _, isOverridden := arm.Lookup(arm.GetObject(task.Values.GetMap(option.OverridesName), "properties"), "userData")
	if isOverridden || task.Values.Has("user_data") {
		return []cache.Request{cache.NewExpandedRequest(task.ID, "userData")}
	}
	return nil
}

// resolveEncodedData returns setting, which is custom_data or user_data, and rejects a write of a value that is
// already base64. Some guests expect to decode it again, and cloud-init ignores it, so the intent is ambiguous.
func resolveEncodedData(p *scope.Planner, setting option.Setting) option.Setting {
	value := p.Values.GetString(setting.Name)
	switch current := setting.GetCurrentValue(p.VM); {
	case !isBase64Encoded(value) || setting.SkipReason != "" || setting.IsSatisfiedBy(current):
	case setting.Mutability == option.WriteOnly && !p.IsCreating():
	case current == strings.Join(strings.Fields(value), ""):
		setting.Desired = current
	default:
		p.Builder.AddError("%s is already base64, and the module encodes it again, so cloud-init would ignore it. To "+
			"give the guest the decoded text, pass the value through b64decode. To send a literal value, set %s in "+
			"arm_overrides: the guest gets that value decoded once.", setting.Name, setting.Path)
	}
	return setting
}

// isBase64Encoded reports whether value is the base64 of a text or of gzip data.
func isBase64Encoded(value string) bool {
	// A shorter word can be valid base64 by chance, unless it has padding.
	const minDecodedBytes = 8
	value = strings.TrimSpace(value)
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil || len(decoded) < minDecodedBytes && !strings.HasSuffix(value, "=") {
		return false
	}
	isBinary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	return bytes.HasPrefix(decoded, []byte("\x1f\x8b")) || utf8.Valid(decoded) && !bytes.ContainsFunc(decoded, isBinary)
}
