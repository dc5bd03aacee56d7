// Package auth selects the credentials and the cloud, and obtains access tokens.
package auth

import "azure_rm_vm/args"

// The values of auth_source. They also identify the source that was used, as does fromOptions, which only auto
// selects.
const (
	fromAuto    = "auto"
	fromCLI     = "cli"
	fromEnv     = "env"
	fromFile    = "credential_file"
	fromMSI     = "msi"
	fromOptions = "options"
)

var authSources = []string{fromAuto, fromCLI, fromEnv, fromFile, fromMSI}

// Options declares the options that this package reads.
func Options() []args.Spec {
	return []args.Spec{
		{Name: "auth_source", Choices: authSources, Default: fromAuto,
			Help: "Where credentials come from. auto takes the first of: the profile option, the options, " +
				"environment variables, the profile named default, the Azure CLI. " +
				"A managed identity is used only with msi. Variable: ANSIBLE_AZURE_AUTH_SOURCE."},
		{Name: "profile",
			Help: "Section of ~/.azure/credentials to sign in with. Variable: AZURE_PROFILE."},
		{Name: "subscription_id",
			Help: "Subscription to work in, whatever the source of the credentials. Variable: AZURE_SUBSCRIPTION_ID."},
		{Name: "client_id",
			Help: "Application ID of a service principal. With auth_source msi, " +
				"the client ID of a user-assigned identity. Variable: AZURE_CLIENT_ID."},
		{Name: "secret", Secret: true,
			Help: "Client secret of the service principal. Variable: AZURE_SECRET."},
		{Name: "tenant",
			Help: "ID or domain name of the Microsoft Entra tenant. Variable: AZURE_TENANT."},
		{Name: "x509_certificate_path", Type: args.Path,
			Help: "PEM or PKCS#12 file with the service principal's certificate and private key. " +
				"Variable: AZURE_X509_CERTIFICATE_PATH."},
		{Name: "thumbprint",
			Help: "Thumbprint of that certificate. Optional; " +
				"the task warns if the file contains another certificate. Variable: AZURE_THUMBPRINT."},
		{Name: "oidc_token", Secret: true,
			Help: "Federated token (a JWT) that the service principal trusts, instead of a secret. " +
				"Variable: AZURE_FEDERATED_TOKEN."},
		{Name: "oidc_token_file_path", Type: args.Path,
			Help: "File that contains such a token. It is read at each sign-in. Variable: AZURE_FEDERATED_TOKEN_FILE."},
		{Name: "ad_user",
			Help: "User to sign in as, with password. It cannot pass multifactor authentication, " +
				"which the public cloud requires for writes. Variable: AZURE_AD_USER."},
		{Name: "password", Secret: true,
			Help: "Password of ad_user. Variable: AZURE_PASSWORD."},
		{Name: "cloud_environment", Default: publicCloud,
			Help: "AzureCloud, AzureUSGovernment, AzureChinaCloud, " +
				"or the HTTPS URL of a Resource Manager whose /metadata/endpoints " +
				"describes its cloud. Variable: AZURE_CLOUD_ENVIRONMENT."},
		{Name: "adfs_authority_url",
			Help: "Sign-in authority to use instead of the cloud's default. Variable: AZURE_ADFS_AUTHORITY_URL."},
		{Name: "cert_validation_mode", Choices: []string{"validate", "ignore"}, Default: "validate",
			Help: "ignore accepts any TLS certificate, so that anyone on the network path can read the credentials. " +
				"Prefer setting SSL_CERT_FILE. Variable: AZURE_CERT_VALIDATION_MODE."},
		{Name: "disable_instance_discovery", Type: args.Bool, Default: false,
			Help: "Skip OpenID discovery for a private cloud's authority, and use the standard token endpoint. " +
				"Microsoft's own authorities never need discovery. Variable: AZURE_DISABLE_INSTANCE_DISCOVERY."},
	}
}
