package auth

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"azure_rm_vm/args"
)

// A field is one authentication setting. Most have the name of their option, which is also their key in the
// credentials file.
type field string

const (
	clientID            field = "client_id"
	tenant              field = "tenant"
	secret              field = "secret"
	certificatePath     field = "x509_certificate_path"
	certificatePassword field = "certificate_password"
	certificateChain    field = "send_certificate_chain"
	thumbprint          field = "thumbprint"
	user                field = "ad_user"
	password            field = "password"

	federatedToken     field = "oidc_token"
	federatedTokenFile field = "oidc_token_file_path"
	jobTokenURL        field = "job_token_url"
	jobToken           field = "job_token"
	serviceConnection  field = "service_connection"

	subscription     field = "subscription_id"
	cloudEnvironment field = "cloud_environment"
	authorityURL     field = "adfs_authority_url"
	certValidation   field = "cert_validation_mode"
	noDiscovery      field = "disable_instance_discovery"
)

var (
	// credentialFields prove the caller's identity. The first that is set is used.
	credentialFields = []field{secret, certificatePath, password, federatedToken, federatedTokenFile, jobTokenURL}
	// endpointFields select the subscription and endpoints. Unlike an identity, they may come from several sources.
	endpointFields = []field{subscription, cloudEnvironment, authorityURL, certValidation, noDiscovery}
	secrets        = []field{secret, password, certificatePassword, federatedToken, jobToken}
)

// azureVariables lists the Python module's names, followed by the Go SDK's.
var azureVariables = map[field][]string{
	clientID:            {"AZURE_CLIENT_ID"},
	tenant:              {"AZURE_TENANT", "AZURE_TENANT_ID"},
	secret:              {"AZURE_SECRET", "AZURE_CLIENT_SECRET"},
	certificatePath:     {"AZURE_X509_CERTIFICATE_PATH", "AZURE_CLIENT_CERTIFICATE_PATH"},
	certificatePassword: {"AZURE_CLIENT_CERTIFICATE_PASSWORD"},
	certificateChain:    {"AZURE_CLIENT_SEND_CERTIFICATE_CHAIN"},
	thumbprint:          {"AZURE_THUMBPRINT"},
	user:                {"AZURE_AD_USER", "AZURE_USERNAME"},
	password:            {"AZURE_PASSWORD"},
	federatedToken:      {"AZURE_FEDERATED_TOKEN"},
	federatedTokenFile:  {"AZURE_FEDERATED_TOKEN_FILE"},
	subscription:        {"AZURE_SUBSCRIPTION_ID"},
	cloudEnvironment:    {"AZURE_CLOUD_ENVIRONMENT"},
	authorityURL:        {"AZURE_ADFS_AUTHORITY_URL"},
	certValidation:      {"AZURE_CERT_VALIDATION_MODE", "AZURE_CERT_VALIDATION"},
	noDiscovery:         {"AZURE_DISABLE_INSTANCE_DISCOVERY"},
}

var terraformVariables = map[field][]string{
	clientID:            {"ARM_CLIENT_ID"},
	tenant:              {"ARM_TENANT_ID"},
	secret:              {"ARM_CLIENT_SECRET"},
	certificatePath:     {"ARM_CLIENT_CERTIFICATE_PATH"},
	certificatePassword: {"ARM_CLIENT_CERTIFICATE_PASSWORD"},
	federatedToken:      {"ARM_OIDC_TOKEN"},
	federatedTokenFile:  {"ARM_OIDC_TOKEN_FILE_PATH"},
	subscription:        {"ARM_SUBSCRIPTION_ID"},
	cloudEnvironment:    {"ARM_METADATA_HOSTNAME", "ARM_ENVIRONMENT"},
}

var gitHubVariables = map[field][]string{
	jobTokenURL: {"ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL"},
	jobToken:    {"ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"},
}

var pipelinesVariables = map[field][]string{
	jobTokenURL: {"ARM_OIDC_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"},
	jobToken:    {"ARM_OIDC_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"},
	serviceConnection: {
		"AZURESUBSCRIPTION_SERVICE_CONNECTION_ID", "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID",
		"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
	},
}

// fields holds the settings of one source. An unset field has no key.
type fields map[field]string

func readOptions(values args.Values) fields {
	f := fields{}
	for _, spec := range Options() {
		if spec.Type == args.Bool && values.Has(spec.Name) {
			f.set(field(spec.Name), strconv.FormatBool(values.GetBool(spec.Name)))
		}
		f.set(field(spec.Name), values.GetString(spec.Name))
	}
	return f
}

func readVariables(variables map[field][]string) fields {
	f := fields{}
	for name, candidates := range variables {
		for _, variable := range candidates {
			f.set(name, os.Getenv(variable))
		}
	}
	return f
}

// set stores value if name is unset. It trims whitespace, except that a password loses only trailing line breaks.
func (f fields) set(name field, value string) {
	if name == password || name == certificatePassword {
		value = strings.TrimRight(value, "\r\n")
	} else {
		value = strings.TrimSpace(value)
	}
	if value != "" {
		f[name] = cmp.Or(f[name], value)
	}
}

// fillUnset copies the fields in names from other, if they are unset in f.
func (f fields) fillUnset(other fields, names ...field) {
	for _, name := range names {
		f.set(name, other[name])
	}
}

// findFirst returns the first of names that is set, or "".
func (f fields) findFirst(names ...field) field {
	for _, name := range names {
		if f[name] != "" {
			return name
		}
	}
	return ""
}

func (f fields) getCredentialField() field { return f.findFirst(credentialFields...) }

func (f fields) hasPrincipal() bool { return f.findFirst(clientID, user) != "" }

func (f fields) isEnabled(name field) bool {
	switch strings.ToLower(f[name]) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}
