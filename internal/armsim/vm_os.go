package armsim

import (
	"cmp"
	"crypto/rsa"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/ssh"
)

var (
	reservedUsernames = strings.Fields(
		`administrator admin user user1 test user2 test1 user3 admin1 1 123 a actuser adm admin2 aspnet
		backup console david guest john owner root server sql support support_388945a0 sys test2 test3 user4 user5`,
	)
	disallowedPasswords = strings.Fields(
		`abc@123 P@$$w0rd P@ssw0rd P@ssword123 Pa$$word pass@word1 Password! Password1 Password22 iloveyou!`,
	)
	passwordClasses = []*regexp.Regexp{regexp.MustCompile(`[a-z]`), regexp.MustCompile(`[A-Z]`),
		regexp.MustCompile(`\d`), regexp.MustCompile(`[\W_]`)}
	linuxHostnamePattern   = regexp.MustCompile(`^[a-zA-Z0-9.-]{0,63}[a-zA-Z0-9]$`)
	windowsHostnamePattern = regexp.MustCompile(`^[a-zA-Z0-9-]{0,14}[a-zA-Z0-9]$`)
)

func (v *vmWrite) prepareOSProfile() error {
	profile, windows := getObject(v.body, osProfilePath), isWindows(v.body)
	switch {
	case profile == nil && (v.isUpdate() || v.image.Specialized):
		return nil
	case profile == nil:
		return newMissingParameter("osProfile")
	case v.image.Specialized:
		return newInvalidParameter("osProfile",
			"Parameter 'osProfile' is not allowed with a specialized image or an attached OS disk.")
	case hasValue(v.body, selectValue(windows, linuxPath, windowsPath)):
		return newInvalidValue(formatErrorTarget(selectValue(windows, linuxPath, windowsPath)))
	}
	if !v.isUpdate() {
		setOSProfileDefaults(profile, windows, v.id.getName())
		if err := cmp.Or(validateOSNames(profile, windows), validateLogin(profile, windows),
			validateBase64("customData", getString(profile, "customData"), 65535), validateWinRM(profile)); err != nil {
			return err
		}
	}
	return cmp.Or(validatePatching(getObject(v.body, selectValue(windows, windowsPath, linuxPath))),
		validateSecrets(profile, windows), v.validateExtensionOperations(profile))
}

func setOSProfileDefaults(profile Object, windows bool, name string) {
	configuration := selectValue(windows, "windowsConfiguration.", "linuxConfiguration.")
	setDefaults(profile, Object{"computerName": name, "secrets": []any{}, "requireGuestProvisionSignal": true,
		configuration + "provisionVMAgent": true})
	setDefaults(profile, Object{"allowExtensionOperations": getBool(profile, configuration+"provisionVMAgent"),
		configuration + "patchSettings.assessmentMode": "ImageDefault"})
	if !windows {
		setDefaults(profile, Object{configuration + "disablePasswordAuthentication": false,
			configuration + "patchSettings.patchMode": "ImageDefault"})
		return
	}
	setDefaults(profile, Object{configuration + "enableAutomaticUpdates": true})
	setDefaults(profile, Object{configuration + "patchSettings.patchMode": selectValue(getBool(profile,
		configuration+"enableAutomaticUpdates"), "AutomaticByOS", "Manual")})
}

func validateOSNames(profile Object, windows bool) error {
	host, username := getString(profile, "computerName"), getString(profile, "adminUsername")
	switch {
	case windows && (!windowsHostnamePattern.MatchString(host) || isAllDigits(host)):
		return newInvalidParameter("computerName", "Windows computer name cannot be more than 15 characters long, be "+
			"entirely numeric, or contain special characters.")
	case !linuxHostnamePattern.MatchString(host):
		return newInvalidParameter("computerName",
			"Linux host name cannot exceed 64 characters in length or contain special characters.")
	case username == "":
		return newMissingParameter("adminUsername")
	case containsFold(reservedUsernames, username), len(username) > selectValue(windows, 20, 64),
		windows && strings.HasSuffix(username, "."), strings.ContainsAny(username, `\/"[]:|<>+=;,?*@`):
		return newInvalidParameter("adminUsername", "The Admin Username specified is not allowed.")
	}
	return nil
}

func validateLogin(profile Object, windows bool) error {
	keys, keysOnly := getObjects(profile, "linuxConfiguration.ssh.publicKeys"),
		getBool(profile, "linuxConfiguration.disablePasswordAuthentication")
	for _, publicKey := range keys {
		if path := "/home/" + getString(profile, "adminUsername") + "/.ssh/authorized_keys"; getString(publicKey,
			"path") != path {
			return newInvalidParameter("linuxConfiguration.ssh.publicKeys.path", "Destination path for SSH public "+
				"keys is currently limited to its default value %s due to a known issue in Linux provisioning agent.", path)
		}
		if !isSupportedKey(getString(publicKey, "keyData")) {
			return newInvalidValue("linuxConfiguration.ssh.publicKeys.keyData")
		}
	}
	switch password := getString(profile, "adminPassword"); {
	case keysOnly && len(keys) == 0:
		return newInvalidParameter("linuxConfiguration",
			"Authentication using either SSH or by user name and password must be enabled in Linux profile.")
	case password != "":
		return validatePassword(password, selectValue(windows, 8, 6), selectValue(windows, 123, 72))
	case !keysOnly:
		return newMissingParameter("adminPassword")
	}
	return nil
}

// rfc4716Key is the form that PuTTYgen saves: headers, then the key in lines of base64.
var rfc4716Key = regexp.MustCompile(
	`^---- BEGIN SSH2 PUBLIC KEY ----\s+(?:.*:.*\s+)*([A-Za-z0-9+/=\s]+)---- END SSH2 PUBLIC KEY ----\s*$`,
)

func parseKey(data string) (ssh.PublicKey, error) {
	if segments := rfc4716Key.FindStringSubmatch(data); segments != nil {
		blob, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(segments[1]), ""))
		if err != nil {
			return nil, err
		}
		return ssh.ParsePublicKey(blob)
	}
	parsed, _, _, _, err := ssh.ParseAuthorizedKey([]byte(data))
	return parsed, err
}

func isSupportedKey(data string) bool {
	parsed, err := parseKey(data)
	if err != nil {
		return false
	}
	if wrapped, isPlain := parsed.(ssh.CryptoPublicKey); isPlain {
		if public, isRSA := wrapped.CryptoPublicKey().(*rsa.PublicKey); isRSA {
			return public.N.BitLen() >= 2048
		}
	}
	return parsed.Type() == ssh.KeyAlgoED25519
}

func validatePassword(password string, minLength, maxLength int) error {
	var classes int
	for _, class := range passwordClasses {
		classes += selectValue(class.MatchString(password), 1, 0)
	}
	if length := utf8.RuneCountInString(password); length < minLength || length > maxLength || classes < 3 ||
		slices.Contains(disallowedPasswords, password) {
		return newInvalidParameter("adminPassword", "The supplied password must be between %d-%d characters long and "+
			"must satisfy at least 3 of password complexity requirements.", minLength, maxLength)
	}
	return nil
}

func validateBase64(name, value string, limit int) error {
	if decoded, err := base64.StdEncoding.DecodeString(value); err != nil || len(decoded) > limit {
		return newInvalidParameter(name, "The value of %s must be in Base64 encoding and hold at most %d bytes.", name,
			limit)
	}
	return nil
}

func validateWinRM(profile Object) error {
	for _, listener := range getObjects(profile, "windowsConfiguration.winRM.listeners") {
		installed := slices.ContainsFunc(getObjects(profile, "secrets"), func(group Object) bool {
			return findObject(getObjects(group, "vaultCertificates"), "certificateUrl",
				getString(listener, "certificateUrl")) != nil
		})
		if matchesString(listener, "protocol", "Https") && !installed {
			return newInvalidParameter("windowsConfiguration.winRM.listeners.certificateUrl",
				"An HTTPS listener needs the URL of a certificate that is among the VM's secrets.")
		}
	}
	return nil
}

func validatePatching(configuration Object) error {
	patching := getObject(configuration, "patchSettings")
	byPlatform := matchesString(patching, "patchMode", "AutomaticByPlatform")
	switch {
	case (byPlatform || matchesString(patching, "assessmentMode", "AutomaticByPlatform")) &&
		getValue(configuration, "provisionVMAgent") == false:
		return newInvalidParameter(
			"patchSettings",
			"The mode 'AutomaticByPlatform' requires provisionVMAgent to be true.",
		)
	case !byPlatform && (getBool(patching, "enableHotpatching") ||
		!isEquivalent(getValue(patching, "automaticByPlatformSettings"), nil)):
		return newInvalidParameter("patchSettings.patchMode",
			"Hotpatching and automaticByPlatformSettings require the patch mode 'AutomaticByPlatform'.")
	case getBool(patching, "enableHotpatching") &&
		getBool(patching, "automaticByPlatformSettings.bypassPlatformSafetyChecksOnUserSchedule"):
		return newInvalidParameter(
			"patchSettings.enableHotpatching",
			"Hotpatch updates require platform safety checks.",
		)
	case matchesString(patching, "patchMode", "Manual") && getBool(configuration, "enableAutomaticUpdates"),
		matchesString(patching, "patchMode", "AutomaticByOS") && getValue(configuration, "enableAutomaticUpdates") == false:
		return newInvalidParameter("patchSettings.patchMode",
			"The patch mode '%s' contradicts the value of enableAutomaticUpdates.", getString(patching, "patchMode"))
	}
	return nil
}

func validateSecrets(profile Object, windows bool) error {
	seen := map[string]bool{}
	for _, group := range getObjects(profile, "secrets") {
		vault := toKey(getString(group, "sourceVault.id"))
		if vault == "" || seen[vault] {
			return newInvalidParameter("secrets.sourceVault.id",
				"Each group of secrets must name a vault, and no vault may be repeated.")
		}
		seen[vault] = true
		for _, certificate := range getObjects(group, "vaultCertificates") {
			if hasValue(certificate, "certificateStore") != windows {
				return newInvalidParameter("certificateStore",
					"A certificate store is required on Windows and not allowed on Linux.")
			}
		}
	}
	return nil
}

func (v *vmWrite) validateExtensionOperations(profile Object) error {
	allowed := getBool(profile, "allowExtensionOperations")
	switch {
	case allowed && (getValue(v.body, linuxPath+".provisionVMAgent") == false ||
		getValue(v.body, windowsPath+".provisionVMAgent") == false):
		return newInvalidParameter("allowExtensionOperations",
			"Extension operations cannot be allowed on a VM without the agent.")
	case !allowed && v.hasChanged(osProfilePath+".allowExtensionOperations") &&
		(hasValue(v.body, "resources") || len(v.server.lists[v.id.toKey()+"/extensions"]) > 0):
		return newNotAllowed("allowExtensionOperations may be set to false only when the VM has no extensions.")
	}
	return nil
}
