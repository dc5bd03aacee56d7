package auth

import (
	"crypto"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

type certificate struct {
	chain []*x509.Certificate
	key   crypto.PrivateKey
}

func (s *Source) readCertificate() (*certificate, error) {
	path := s.fields[certificatePath]
	if strings.Contains(path, "-----BEGIN") {
		s.addSecret(path)
		return nil, fmt.Errorf("%s contains a certificate, not a path. Save it to a file and give the file's path",
			s.getSettingName(certificatePath))
	}
	// PKCS#12 never begins with a byte order mark, so it is read unchanged.
	data, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the certificate that %s names: %w", s.getSettingName(certificatePath), err)
	}
	passphrase := s.fields[certificatePassword]
	if text := string(data); strings.Contains(text, "-----BEGIN") {
		s.addSecret(text)
		passphrase = "" // with a passphrase, azidentity does not try PEM
	}
	chain, key, err := azidentity.ParseCertificates(data, []byte(passphrase))
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s: %w. "+
			"Give a PEM file with the certificate and its unencrypted RSA key; "+
			"`openssl pkcs12 -in FILE.pfx -nodes -out FILE.pem` creates one", path, err)
	}
	if expected := s.fields[thumbprint]; expected != "" && !hasThumbprint(chain, expected) {
		s.addWarning("The certificate in %s does not match thumbprint. It was used anyway.", path)
	}
	return &certificate{chain: chain, key: key}, nil
}

func hasThumbprint(chain []*x509.Certificate, expected string) bool {
	expected = strings.NewReplacer(":", "", " ", "").Replace(strings.ToLower(expected))
	for _, c := range chain {
		if expected == fmt.Sprintf("%x", sha1.Sum(c.Raw)) || expected == fmt.Sprintf("%x", sha256.Sum256(c.Raw)) {
			return true
		}
	}
	return false
}
