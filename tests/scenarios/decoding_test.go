package scenarios

import (
	"strings"
	"testing"

	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// omitPlaceholder is what Ansible 2.14 renders for "{{ omit }}". It leaves an option unset.
const omitPlaceholder = "__omit_place_holder__0"

func TestBlankValueFailsBeforeAnyWrite(t *testing.T) {
	for task, message := range map[string]string{
		"{open_ports: [3389], allowed_sources: null}": "allowed_sources is empty or null",
		"{state: absent, remove_on_absent: null}":     "remove_on_absent is empty or null",
		`network_interfaces: [""]`:                    "network_interfaces[0] is empty",
		`vms: [" "]`:                                  "vms[0] is empty",
		"os_disk_size_gb: true":                       "os_disk_size_gb must be an integer",
	} {
		t.Run(task, func(t *testing.T) { newFixture(t).RequireValidationError(message, harness.Linux, task) })
	}
}

func TestPrivateKeyIsMaskedInAnyOption(t *testing.T) {
	const line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAE+m9uZQ"
	const key = `"-----BEGIN OPENSSH PRIVATE KEY-----\r\n` + line + `\r\n-----END OPENSSH PRIVATE KEY-----\r\n"`
	for _, task := range []string{
		"ssh_public_keys: [{key_data: KEY}]", "vms: [{name: a, ssh_public_keys: [{key_data: KEY}]}]",
		"tags: {key: KEY}", "name: KEY", "vm_size: KEY", "open_ports: KEY",
	} {
		t.Run(task, func(t *testing.T) {
			result := newFixture(t).RunTask(harness.Linux, harness.Diff, strings.Replace(task, "KEY", key, 1))
			assert.NotContains(t, result.Stdout, line[:20])
		})
	}
}
