package compute

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
)

func encodeKeys(value any, optionScope option.Scope) (any, error) {
	keys := value.([]any)
	if len(keys) == 0 {
		return nil, option.ErrUnset
	}
	for _, item := range keys {
		key := item.(arm.Doc)
		key["keyData"] = strings.TrimSpace(strings.TrimPrefix(arm.GetString(key, "keyData"), "\ufeff"))
		if key["path"] == nil {
			key["path"] = virtualmachine.GetAuthorizedKeysPath(optionScope.Task.GetString("admin_username"))
		}
		if strings.Contains(arm.GetString(key, "keyData"), "PRIVATE KEY") {
			return nil, errors.New("key_data holds a private key: give the public one, from the .pub file")
		}
	}
	return keys, nil
}

// listKeyMaterial returns the keys in value without their comments and paths, sorted.
func listKeyMaterial(value any) []string {
	var material []string
	keys, _ := value.([]any)
	for _, key := range keys {
		fields := strings.Fields(arm.GetString(key, "keyData"))
		if !strings.HasPrefix(arm.GetString(key, "keyData"), virtualmachine.RFC4716Header) {
			fields = fields[:min(2, len(fields))]
		}
		material = append(material, strings.Join(fields, " "))
	}
	slices.Sort(material)
	return slices.Compact(material)
}

// listFingerprints returns the fingerprint of each key in value, as ssh-keygen -l prints it.
func listFingerprints(value any) []string {
	fingerprints := listKeyMaterial(value)
	for i, text := range fingerprints {
		fingerprints[i] = "(no OpenSSH key)"
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text)); err == nil {
			fingerprints[i] = ssh.FingerprintSHA256(key)
		}
	}
	return fingerprints
}
