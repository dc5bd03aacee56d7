package auth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"azure_rm_vm/args"
)

// A Source is the origin of the credentials, together with the endpoint settings from the task and the environment.
type Source struct {
	// Name is a value of auth_source, or "options".
	Name string
	// Warnings grows until Open has returned.
	Warnings []string

	fields fields
	// origin describes the source in messages.
	origin string
	// isFallback is true for the Azure CLI when auto found no other source.
	isFallback           bool
	requiresSubscription bool
	addSecret            func(...string)
}

// IgnoresCertificates reports whether cert_validation_mode is ignore.
func (s *Source) IgnoresCertificates() bool {
	return strings.EqualFold(s.fields[certValidation], "ignore")
}

func (s *Source) addWarning(format string, a ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, a...))
}

// A finder holds the candidate sources, except for the credentials file.
type finder struct {
	task, azure, terraform, job fields
	source                      *Source
}

// FindSource selects the source for the options in values. It sends no request and runs no program. addSecret is
// called with every secret that it or the source reads.
func FindSource(values args.Values, requiresSubscription bool, addSecret func(...string)) (*Source, error) {
	f := finder{
		task:      readOptions(values),
		azure:     readVariables(azureVariables),
		terraform: readVariables(terraformVariables),
		job:       readVariables(pipelinesVariables),
		source:    &Source{addSecret: addSecret, requiresSubscription: requiresSubscription},
	}
	if f.job[serviceConnection] == "" {
		f.job = readVariables(gitHubVariables)
	}
	f.source.registerSecrets(f.task, f.azure, f.terraform, f.job)
	if err := f.selectSource(); err != nil {
		return nil, err
	}
	f.applyTask()
	f.applyEnvironment()
	return f.source, f.source.validateFields()
}

func (s *Source) registerSecrets(all ...fields) {
	for _, f := range all {
		for _, name := range secrets {
			if f[name] != "" {
				s.addSecret(f[name])
			}
		}
	}
}

func (f finder) selectSource() error {
	requested := cmp.Or(f.task["auth_source"], strings.TrimSpace(os.Getenv("ANSIBLE_AZURE_AUTH_SOURCE")), fromAuto)
	switch strings.ToLower(requested) {
	case fromAuto:
		return f.selectAutoSource()
	case fromFile:
		return f.useProfile(cmp.Or(f.task["profile"], defaultProfile))
	case fromEnv:
		if found, err := f.useEnvironment(); found {
			return err
		}
		return errors.New("auth_source is env, but the environment has no credentials. " +
			"Set AZURE_SUBSCRIPTION_ID, AZURE_TENANT, AZURE_CLIENT_ID and AZURE_SECRET, or set AZURE_PROFILE")
	case fromCLI:
		f.useCLI()
	case fromMSI:
		f.useManagedIdentity()
	default:
		return fmt.Errorf("ANSIBLE_AZURE_AUTH_SOURCE is %q. Use one of %s", requested, strings.Join(authSources, ", "))
	}
	return nil
}

func (f finder) selectAutoSource() error {
	if name := f.task["profile"]; name != "" {
		return f.useProfile(name)
	}
	if f.task.hasPrincipal() {
		f.useSource(fromOptions, "the task's options", f.task)
		return nil
	}
	if found, err := f.useEnvironment(); found {
		return err
	}
	identityFields := []field{clientID, user, secret, certificatePath}
	if f.azure.findFirst(identityFields...) != "" || f.terraform.findFirst(identityFields...) != "" {
		f.source.addWarning("The environment has only part of an identity, so it was not used to sign in. " +
			"It needs a client or a user, and a secret, certificate, password or federated token.")
	}
	err := f.useProfile(defaultProfile)
	if errors.Is(err, errNoProfile) || err == nil && f.source.fields[subscription] == "" {
		f.useCLI()
		f.source.isFallback = true
		return nil
	}
	// The profile is implicit, so the explicit variable takes precedence.
	if id := f.azure[subscription]; err == nil && id != "" {
		f.source.fields[subscription] = id
	}
	return err
}

func (f finder) useSource(name, origin string, settings fields) {
	f.source.Name, f.source.origin, f.source.fields = name, origin, maps.Clone(settings)
}

func (f finder) useCLI() { f.useSource(fromCLI, "the Azure CLI", fields{}) }

func (f finder) useProfile(name string) error {
	profile, err := readProfile(name)
	f.source.registerSecrets(profile)
	f.useSource(fromFile, fmt.Sprintf("profile %q of %s", name, credentialsFile), profile)
	return err
}

// useEnvironment selects one family of variables, so that one principal's secret is never combined with another's ID.
func (f finder) useEnvironment() (found bool, err error) {
	if name := strings.TrimSpace(os.Getenv("AZURE_PROFILE")); name != "" {
		return true, f.useProfile(name)
	}
	hasExternalCredential := f.task.getCredentialField() != "" || f.getFederatedFields().getCredentialField() != ""
	for _, allowExternal := range []bool{false, hasExternalCredential} {
		for _, family := range []struct {
			origin string
			fields
		}{{"the AZURE_* variables", f.azure}, {"the ARM_* variables", f.terraform}} {
			if family.hasPrincipal() && (allowExternal || family.getCredentialField() != "") {
				f.useSource(fromEnv, family.origin, family.fields)
				return true, nil
			}
		}
	}
	return false, nil
}

func (f finder) useManagedIdentity() {
	identity := fields{}
	identity.fillUnset(f.task, clientID)
	// Together with a secret, the variable identifies a service principal instead.
	if f.azure.getCredentialField() == "" {
		identity.fillUnset(f.azure, clientID)
	}
	f.useSource(fromMSI, "the managed identity", identity)
}

// getFederatedFields returns the environment's federated token settings, which apply to any client without another
// credential.
func (f finder) getFederatedFields() fields {
	federated := maps.Clone(f.job)
	federated.fillUnset(f.azure, federatedToken, federatedTokenFile)
	if federated.findFirst(federatedToken, federatedTokenFile) == "" {
		federated.fillUnset(f.terraform, federatedToken, federatedTokenFile)
	}
	return federated
}

// applyTask overrides the source with the task's options, unless they describe another principal.
func (f finder) applyTask() {
	s := f.source
	overrides := slices.Clone(endpointFields)
	switch {
	case s.Name == fromOptions:
	case s.Name == fromCLI || s.Name == fromMSI || f.task.hasPrincipal():
		unused := f.task.findFirst(slices.Concat(credentialFields, []field{user, clientID})...)
		if unused != "" && f.task[unused] != s.fields[unused] {
			s.addWarning("The option %s was not used, because the credentials come from %s.", unused, s.origin)
		}
		if !f.task.hasPrincipal() {
			overrides = append(overrides, tenant)
		}
	case f.task.getCredentialField() != "":
		maps.DeleteFunc(s.fields, func(name field, _ string) bool { return slices.Contains(credentialFields, name) })
		fallthrough
	default:
		overrides = slices.Concat(overrides, credentialFields, []field{tenant, thumbprint})
	}
	for _, name := range overrides {
		if value := f.task[name]; value != "" {
			s.fields[name] = value
		}
	}
}

// applyEnvironment copies from the environment the fields that neither the task nor the source sets.
func (f finder) applyEnvironment() {
	s := f.source
	s.fields.fillUnset(f.azure, endpointFields...)
	s.fields.fillUnset(f.terraform, endpointFields...)
	if f.task[cloudEnvironment] == "" {
		s.fields.set(authorityURL, os.Getenv("AZURE_AUTHORITY_HOST"))
	}
	if s.Name == fromCLI || s.Name == fromMSI {
		return
	}
	s.fields.fillUnset(f.azure, certificatePassword, certificateChain)
	if s.fields[clientID] != "" && s.fields.getCredentialField() == "" {
		maps.Copy(s.fields, f.getFederatedFields())
	}
}

func (s *Source) validateFields() error {
	switch mode := s.fields[certValidation]; strings.ToLower(mode) {
	case "", "validate":
	case "ignore":
		s.addWarning("cert_validation_mode is ignore, so anyone on the network path can read the credentials. " +
			"Set SSL_CERT_FILE instead.")
	default:
		return fmt.Errorf("cert_validation_mode is %q. Use validate or ignore", mode)
	}
	if id := s.fields[subscription]; strings.ContainsAny(id, `/\?#% `) {
		return fmt.Errorf("subscription_id is %q. Give the ID alone, as `az account show --query id` prints it", id)
	}
	if s.Name == fromCLI || s.Name == fromMSI {
		return nil
	}
	if missing := s.describeMissingSetting(); missing != "" {
		return fmt.Errorf("cannot sign in with %s: add %s", s.origin, missing)
	}
	return nil
}

// describeMissingSetting returns the setting that a principal is missing, or "". The tenant is checked later, because
// it depends on the cloud.
func (s *Source) describeMissingSetting() string {
	f := s.fields
	switch credential := f.getCredentialField(); {
	case credential == "" && f[user] != "":
		return s.getSettingName(password)
	case credential == "":
		return fmt.Sprintf("%s or %s; for a managed identity, set auth_source: msi", s.getSettingName(secret),
			s.getSettingName(certificatePath))
	case credential == password && f[user] == "":
		return s.getSettingName(user)
	case credential != password && f[clientID] == "":
		return s.getSettingName(clientID)
	case credential == jobTokenURL && f[jobToken] == "":
		return "the job's own token to the environment (in Azure Pipelines, SYSTEM_ACCESSTOKEN: $(System.AccessToken))"
	case f[subscription] == "" && s.requiresSubscription:
		return s.getSettingName(subscription)
	}
	return ""
}

// getSettingName returns the option or variable that sets name in this source.
func (s *Source) getSettingName(name field) string {
	variables := azureVariables[name]
	if strings.Contains(s.origin, "ARM_") {
		variables = terraformVariables[name]
	}
	if s.Name == fromEnv && len(variables) > 0 {
		return variables[0]
	}
	return string(name)
}
