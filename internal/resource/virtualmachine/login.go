package virtualmachine

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/ssh"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
)

// The values that Azure rejects, as listed on the SDK's OSProfile.
var (
	reservedUsernames = strings.Fields(
		`administrator admin user user1 test user2 test1 user3 admin1 1 123 a actuser adm admin2
		aspnet backup console david guest john owner root server sql support support_388945a0 sys test2 test3 user4 user5`,
	)
	disallowedPasswords = strings.Fields(
		`abc@123 P@$$w0rd P@ssw0rd P@ssword123 Pa$$word pass@word1 Password! Password1 Password22 iloveyou!`,
	)
)

type loginLimits struct {
	maxUsername, minPassword, maxPassword int
	computerName                          *regexp.Regexp
	computerNameRule                      string
}

var getLoginLimitsByOS = sync.OnceValue(func() map[string]loginLimits {
	return map[string]loginLimits{
		Linux: {
			64, 6, 72, regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9.-]{0,62}[A-Za-z0-9])?$`),
			"up to 64 letters, digits, '-' and '.', starting and ending with a letter or digit",
		},
		Windows: {
			20, 8, 123, regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9-]{0,13}[A-Za-z0-9])?$`),
			"up to 15 letters, digits and '-', not all digits and not ending with '-'",
		},
	}
})

func isAllDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// ValidateLogin reports an OS profile in body that Azure rejects for os, or that allows no login.
func ValidateLogin(builder *plan.Builder, os string, body arm.Doc) {
	limit, isWindows := getLoginLimitsByOS()[os], os == Windows
	if name := arm.GetString(body, ComputerNamePath); !limit.computerName.MatchString(name) ||
		isWindows && isAllDigits(name) {
		builder.AddError(
			"%q is not a valid %s computer name: set short_hostname to %s.",
			name,
			os,
			limit.computerNameRule,
		)
	}
	user := arm.GetString(body, UsernamePath)
	if arm.ContainsFold(reservedUsernames, user) || len(user) > limit.maxUsername ||
		isWindows && strings.HasSuffix(user, ".") || strings.ContainsAny(user, ` \/"[]:|<>+=;,?*@`) {
		builder.AddError(
			"admin_username: Azure does not allow %q. Use another name with up to %d characters, such as azureuser.",
			user,
			limit.maxUsername,
		)
	}
	password, isKeyOnly := arm.GetString(body, PasswordPath), arm.MatchesString(body, KeyOnlyPath, "true")
	if password != "" && !meetsPasswordPolicy(password, limit) {
		builder.AddError("admin_password does not meet Azure's password policy: use %d to %d characters of at least "+
			"three classes "+
			"(lower case, upper case, digits, others), and not a well-known one.", limit.minPassword, limit.maxPassword)
	}
	keys := arm.GetArray(body, PublicKeysPath)
	switch {
	case isKeyOnly && len(keys) == 0 && password != "":
		builder.AddError("Password login is disabled and ssh_public_keys is empty, so nobody could log in. Add a key.")
	case !isWindows && !isKeyOnly && password == "" && len(keys) > 0:
		builder.AddError("Password login is enabled, which needs admin_password. Add it, or omit " +
			"ssh_password_enabled for key-only login.")
	}
	for i, key := range keys {
		if err := validateKey(key, user); err != nil {
			builder.AddError("ssh_public_keys[%d]: %s.", i, err)
		}
	}
}

func meetsPasswordPolicy(password string, limit loginLimits) bool {
	classCount := 0
	isSpecial := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, isInClass := range []func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit, isSpecial} {
		if strings.ContainsFunc(password, isInClass) {
			classCount++
		}
	}
	length := utf8.RuneCountInString(password)
	return classCount >= 3 && length >= limit.minPassword && length <= limit.maxPassword &&
		!slices.Contains(disallowedPasswords, password) && !strings.ContainsFunc(password, unicode.IsControl)
}

// GetAuthorizedKeysPath returns the only path at which Azure stores the SSH keys of user.
func GetAuthorizedKeysPath(user string) string { return "/home/" + user + "/.ssh/authorized_keys" }

// RFC4716Header starts a public key in the multi-line format that PuTTY saves.
const RFC4716Header = "---- BEGIN SSH2 PUBLIC KEY ----"

func validateKey(key any, user string) error {
	text := arm.GetString(key, "keyData")
	if strings.HasPrefix(text, RFC4716Header) {
		return nil // Azure accepts this format too, and validates it.
	}
	if strings.ContainsAny(text, "\r\n") {
		return errors.New("key_data has a line break inside. Put the key on one line, as in its .pub file, and give " +
			"each key an entry of its own")
	}
	parsed, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return errors.New("key_data is not an OpenSSH public key. Give the one line of its .pub file, which starts " +
			"with ssh-ed25519 or ssh-rsa; " +
			"a line break pasted into the key turns into a space and breaks it")
	}
	if !isSupportedKey(parsed) {
		return fmt.Errorf(
			"this %s key is not one that Azure accepts: use Ed25519, or RSA from 2048 bits",
			parsed.Type(),
		)
	}
	if path := arm.GetString(key, "path"); user != "" && path != GetAuthorizedKeysPath(user) {
		return fmt.Errorf("path is %s, but Azure allows only %s. Omit path", path, GetAuthorizedKeysPath(user))
	}
	return nil
}

func isSupportedKey(key ssh.PublicKey) bool {
	if key.Type() == ssh.KeyAlgoRSA {
		return key.(ssh.CryptoPublicKey).CryptoPublicKey().(*rsa.PublicKey).N.BitLen() >= 2048
	}
	return key.Type() == ssh.KeyAlgoED25519
}
