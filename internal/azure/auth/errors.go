package auth

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"azure_rm_vm/internal/azure/transport"
)

// An httpError is an error response from an authority or another authentication endpoint.
type httpError struct {
	host   string
	status int
	reason string
}

func (r *httpError) Error() string {
	return fmt.Sprintf("%s returned HTTP %d: %s", r.host, r.status, r.reason)
}

func parseHTTPError(resp *http.Response) error {
	var body struct {
		Description string `json:"error_description"`
		Message     string
		Error       any
	}
	_ = json.Unmarshal(transport.GetBody(resp), &body) // the status is reported even without a body
	code, _ := body.Error.(string)
	reason := cmp.Or(body.Description, body.Message, code, http.StatusText(resp.StatusCode))
	reason, _, _ = strings.Cut(reason, "Trace ID:")
	return &httpError{host: resp.Request.URL.Host, status: resp.StatusCode, reason: collapseWhitespace(reason)}
}

// fetchJSON sends req without an access token and decodes the body into response.
func (s *Session) fetchJSON(req *policy.Request, response any) error {
	options := s.config.BuildOptions(transport.WithoutBodies, transport.Retry{ParseError: parseHTTPError})
	options.Telemetry.Disabled = true
	resp, err := runtime.NewPipeline("", "", runtime.PipelineOptions{}, &options).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return parseHTTPError(resp)
	}
	return json.Unmarshal(transport.GetBody(resp), response)
}

// An sdkError is an azidentity error without its link to the troubleshooting guide.
type sdkError struct{ error }

func (e sdkError) Error() string {
	text, _, _ := strings.Cut(e.error.Error(), "To troubleshoot")
	return collapseWhitespace(text)
}

func collapseWhitespace(text string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ".")
}

// wrapError returns failure with the credential source and a remedy.
func (s *Source) wrapError(failure error) error {
	err := fmt.Errorf("cannot sign in with %s: %w", s.origin, failure)
	if remedy := s.getRemedy(failure); remedy != "" {
		return fmt.Errorf("%w. %s", err, remedy)
	}
	return err
}

func (s *Source) getRemedy(failure error) string {
	switch s.Name {
	case fromCLI:
		return "Run `az login`, and check that `az account list` shows the subscription"
	case fromMSI:
		return "Check that this machine has a managed identity; for a user-assigned one, set client_id"
	}
	httpErr, ok := errors.AsType[*httpError](failure)
	if !ok {
		return ""
	}
	code, _, _ := strings.Cut(httpErr.reason, ":")
	switch code {
	case "AADSTS7000222":
		return fmt.Sprintf("Create a new secret with `az ad app credential reset --append --id %s` and put it in %s",
			s.fields[clientID], s.getSettingName(secret))
	case "AADSTS7000215":
		return fmt.Sprintf("Check that %s is the secret's value, not its ID", s.getSettingName(secret))
	case "AADSTS700016", "AADSTS90002", "AADSTS900023":
		return fmt.Sprintf("Check %s, %s and cloud_environment", s.getSettingName(clientID), s.getSettingName(tenant))
	case "AADSTS700027":
		return "Upload this certificate to the application, or renew it"
	case "AADSTS70021", "AADSTS700211", "AADSTS700212", "AADSTS700213", "AADSTS70025":
		return "Give the application a federated credential with this token's issuer, subject and audience"
	case "AADSTS700024":
		return "Get a new federated token, or let the module request one from the job's token URL"
	case "AADSTS50076", "AADSTS50079":
		return "A password cannot pass multifactor authentication: use `az login` or a service principal"
	}
	if httpErr.status >= http.StatusInternalServerError || httpErr.status == http.StatusTooManyRequests {
		return ""
	}
	return "Check those credentials and that they have not expired"
}
