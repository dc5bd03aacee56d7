package compute

import (
	"cmp"
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

const osConfigurationPath = virtualmachine.OSProfilePath + ".<os>Configuration"

var requireLinux, requireWindows = requireOS(virtualmachine.Linux), requireOS(virtualmachine.Windows)

// guestOptions are the settings of the guest operating system.
var guestOptions = []option.Option{
	{
		Name: "short_hostname", Path: virtualmachine.ComputerNamePath, Mutability: option.CreateOnly,
		Help: "The computer name, which is `name` unless given. Windows allows 15 characters.",
	},
	{Name: "admin_username", Path: virtualmachine.UsernamePath, Mutability: option.CreateOnly,
		Help: "The first account. Required to create a VM from a generalized image."},
	{Name: "admin_password", Secret: true, Path: virtualmachine.PasswordPath, Mutability: option.WriteOnly,
		Help: "That account's password."},
	{
		Name: "ssh_password_enabled", Type: args.Bool, Path: virtualmachine.KeyOnlyPath, Mutability: option.CreateOnly,
		ServerDefault: false, GetSkipReason: requireLinux,
		EncodeValue: func(value any, optionScope option.Scope) (any, error) {
			if optionScope.Task.GetDict("linux_config").Has("disable_password_authentication") {
				return nil, option.ErrUnset
			}
			return value != true, nil
		},
		FormatValue: func(value any) any { return value != true },
		Help:        "Whether SSH accepts a password. Unless given, it does if the task has `admin_password`.",
	},
	{
		Name: "ssh_public_keys", Type: args.List, Elements: args.Dict, IgnoreUnknown: true,
		DriftRemedy: "; playbooks/rotate_ssh_key.yml replaces the key on a running VM",
		Path:        virtualmachine.PublicKeysPath, Mutability: option.CreateOnly, GetSkipReason: requireLinux,
		EncodeValue: encodeKeys,
		CompareValues: func(desired, current any) bool {
			return slices.Equal(listKeyMaterial(desired), listKeyMaterial(current))
		},
		FormatValue: func(value any) any { return arm.ToArray(listFingerprints(value)) },
		Help:        "The keys that may log in as `admin_username`.",
		Suboptions: []option.Option{
			{Name: "key_data", Required: true, Path: "keyData",
				Help: "One line of an `authorized_keys` file: RSA from 2048 bits, or Ed25519."},
			{Name: "path", Path: "path", Help: "The file that stores it. Azure allows only the default, " +
				"`/home/ADMIN_USERNAME/.ssh/authorized_keys`."},
		},
	},
	{
		Name: "custom_data", Secret: true, Path: virtualmachine.OSProfilePath + ".customData",
		Mutability: option.WriteOnly, EncodeValue: encodeData,
		Help: "Plain text for the first boot, such as a cloud-init file. The module encodes it, and rejects a value " +
			"that is already base64.",
	},
	{
		Name: "user_data", Secret: true, Path: userDataPath, CompareValues: arm.MatchesExact, EncodeValue: encodeData,
		Help: "Plain text that the guest can read from the instance metadata at any time. The module encodes it, and " +
			"rejects a value that is already base64.",
	},
	{Name: "linux_config", Type: args.Dict, Help: "Settings of a Linux guest.", Suboptions: []option.Option{
		{
			Name: "disable_password_authentication", Type: args.Bool, Path: virtualmachine.KeyOnlyPath,
			Mutability: option.CreateOnly, ServerDefault: false, GetSkipReason: requireLinux,
			Help: "Whether SSH rejects passwords. It takes precedence over `ssh_password_enabled`.",
		},
		newAgentOption(virtualmachine.LinuxPath, requireLinux),
	}},
	{Name: "windows_config", Type: args.Dict, Help: "Settings of a Windows guest.", Suboptions: []option.Option{
		newAgentOption(virtualmachine.WindowsPath, requireWindows),
		{
			Name: "enable_automatic_updates", Type: args.Bool, Path: virtualmachine.AutoUpdatesPath,
			Mutability: option.CreateOnly, ServerDefault: true, GetSkipReason: requireWindows,
			Help: "Whether Windows updates itself. Unless given, it does, except with `patch_mode: Manual`.",
		},
	}},
	{
		Name: "timezone", Path: virtualmachine.WindowsPath + ".timeZone", Mutability: option.CreateOnly,
		ServerDefault: "UTC", GetSkipReason: requireWindows,
		Help: "The time zone of a Windows guest, such as `W. Europe Standard Time`.",
	},
	{
		Name: "additional_unattend_content", Type: args.List, Elements: args.Dict,
		Path: virtualmachine.WindowsPath + ".additionalUnattendContent", Mutability: option.WriteOnly,
		GetSkipReason: requireWindows,
		Help:          "XML for the Unattend.xml of Windows Setup.",
		Suboptions: []option.Option{
			{Name: "setting", Required: true, Choices: []string{"AutoLogon", "FirstLogonCommands"}, Path: "settingName",
				Help: "The setting that the XML is for."},
			{Name: "content", Required: true, Secret: true, Path: "content",
				Help: "The XML, with the setting's root element."},
		},
		EncodeValue: func(value any, _ option.Scope) (any, error) {
			for _, item := range value.([]any) {
				// Azure requires both, and accepts one value for each.
				item.(arm.Doc)["passName"], item.(arm.Doc)["componentName"] = "OobeSystem", "Microsoft-Windows-Shell-Setup"
			}
			return value, nil
		},
	},
	{
		Name:          "winrm",
		Type:          args.List,
		Elements:      args.Dict,
		Path:          virtualmachine.WindowsPath + ".winRM.listeners",
		Mutability:    option.CreateOnly,
		CompareValues: arm.MatchesUnordered,
		GetSkipReason: requireWindows,
		Help:          "The WinRM listeners of a Windows guest.",
		Suboptions: []option.Option{
			{Name: "protocol", Required: true, Choices: []string{"http", "https"}, Path: "protocol",
				Help: "The listener's protocol."},
			{
				Name: "certificate_url",
				Path: "certificateUrl",
				Help: "The key vault URL of the certificate for `https`.",
			},
			{Name: "source_vault", ReferenceType: arm.KeyVault,
				Help: "The key vault from which that certificate is installed."},
			{Name: "certificate_store", Help: "The store to install it in; `My` unless given."},
		},
	},
	{
		Name: "secrets", Type: args.List, Elements: args.Dict, Path: virtualmachine.SecretsPath,
		CompareValues: arm.MatchesUnordered,
		EncodeValue: func(value any, optionScope option.Scope) (any, error) {
			return addListenerCertificates(value.([]any), optionScope), nil
		},
		Help: "The complete list of key vault certificates to install in the guest, in addition to those of `winrm`.",
		Suboptions: []option.Option{
			{Name: "key_vault_id", Aliases: []string{"key_vault"}, Required: true, Path: "sourceVault.id",
				ReferenceType: arm.KeyVault, Help: "The key vault."},
			{
				Name: "certificate", Aliases: []string{"certificates"}, Required: true, Type: args.List,
				Elements: args.Dict,
				Path:     "vaultCertificates", Help: "The certificates from it.",
				Suboptions: []option.Option{
					{Name: "url", Required: true, Path: "certificateUrl",
						Help: "The URL of the certificate's secret, with its version."},
					{Name: "store", Path: "certificateStore", Help: "The store to install it in, on Windows."},
				},
			},
		},
	},
	{
		Name:          "allow_extension_operations",
		Type:          args.Bool,
		Path:          virtualmachine.AllowExtensionsPath,
		ServerDefault: true,
		Help:          "Whether extensions may be installed.",
	},
}

func newAgentOption(configuration string, skip func(option.Scope) string) option.Option {
	return option.Option{
		Name: "provision_vm_agent", Type: args.Bool, Path: configuration + ".provisionVMAgent",
		Mutability: option.CreateOnly, ServerDefault: true, GetSkipReason: skip,
		Help: "Whether the VM agent is installed. Unless given, it is.",
	}
}

// addListenerCertificates returns secrets with the key vault certificates of
// the winrm option added. Azure accepts each vault once.
func addListenerCertificates(secrets []any, optionScope option.Scope) []any {
	for _, listener := range optionScope.Task.GetDicts("winrm") {
		vault, err := optionScope.BaseID.Resolve(arm.KeyVault, listener.GetString("source_vault"))
		if err != nil || !listener.Has("certificate_url") || !scope.HasOS(optionScope, virtualmachine.Windows) {
			continue
		}
		index := slices.IndexFunc(secrets,
			func(group any) bool { return arm.MatchesString(group, "sourceVault.id", vault.String()) })
		if index < 0 {
			index, secrets = len(secrets), append(secrets, arm.Doc{"sourceVault": arm.Doc{"id": vault.String()}})
		}
		store := cmp.Or(listener.GetString("certificate_store"), "My")
		certificate := arm.ParsePath("vaultCertificates").Item("certificateUrl", listener.GetString("certificate_url"))
		secrets[index] = arm.ApplyEdits(secrets[index].(arm.Doc),
			[]arm.Edit{{Path: certificate.Key("certificateStore"), Value: store}})
	}
	return secrets
}

// requireOS returns the GetSkipReason of an option that applies to os only.
func requireOS(os string) func(option.Scope) string {
	return func(optionScope option.Scope) string {
		if scope.HasOS(optionScope, os) {
			return ""
		}
		return "it is for " + os + " only"
	}
}
