package azure_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

func TestResourceNamesAreEscapedOrRejected(t *testing.T) {
	runWithFakeClock(t, "escaped", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		_, err := client.Get(t.Context(), vmID+" ?#%2F", url.Values{"$filter": {"a eq 'b&c'"}})
		assert.RequireNoError(t, err)
		assert.Equal(t, "URL", f.requests[0].URL.String(),
			armURL+vmID+"%20%3F%23%252F?%24filter=a%20eq%20%27b%26c%27&api-version=2026-04-01")
	})
	runWithFakeClock(t, "rejected", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		for _, name := range []string{"", ".", ".."} {
			id := strings.Replace(vmID, "/rg/", "/"+name+"/", 1)
			_, getErr := client.Get(t.Context(), id, nil)
			_, writeErr := client.Write(t.Context(), azure.Request{Method: "PUT", Path: id})
			_, deleteErr := client.Delete(t.Context(), id)
			_, powerErr := client.Invoke(t.Context(), id, "start")
			for _, err := range []error{getErr, writeErr, deleteErr, powerErr} {
				assert.Contains(t, err, "is not a valid resource path")
			}
		}
		assert.Equal(t, "requests", f.listMethods(), "")
	})
}

func TestPagesFollowsValidNextLinks(t *testing.T) {
	page := func(items, next string) response {
		return newOKResponse(fmt.Sprintf(`{"value":[%s],"nextLink":%q}`, items, next))
	}
	const next = "https://Management.azure.com:443/subscriptions/sub/providers/Microsoft.Compute/virtualMachines?$skiptoken=a b"
	for name, c := range map[string]struct {
		responses []response
		expected  string
	}{
		"an empty page between": {
			[]response{page("1,2", next), page("", next+"2"), newOKResponse(`{"value":[3],"nextLink":null}`)},
			"[1 2]true []true [3]false ",
		},
		"a bare array": {[]response{newOKResponse(` [1]`)}, "[1]false "},
		"a cycle":      {[]response{page("1", next)}, "[1]true [1]true the nextLink values of"},
		"another host": {
			[]response{page("1", "https://other.test/page")}, "[1]true blocked a request to https://other.test",
		},
		"another port": {[]response{page("1", armURL+":8443/page")}, "[1]true blocked"},
		"no TLS":       {[]response{page("1", "http://management.azure.com/page")}, "[1]true blocked"},
		"a redirect":   {[]response{{307, "", []string{"Location", "https://other.test/"}}}, "blocked a redirect"},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			var actual strings.Builder
			for page, err := range client.Pages(t.Context(), group+"/providers/Microsoft.Compute/virtualMachines", nil) {
				if err != nil {
					actual.WriteString(err.Error())
				} else {
					fmt.Fprintf(&actual, "%s%t ", page.Items, page.More)
				}
			}
			assert.Contains(t, actual.String(), c.expected)
			for _, request := range f.requests {
				assert.Equal(t, "host", strings.ToLower(request.URL.Hostname()), "management.azure.com")
			}
		})
	}
	runWithFakeClock(t, "stops with the loop", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(page("1", next))
		for _, err := range client.Pages(t.Context(), "/subscriptions", nil) {
			assert.RequireNoError(t, err)
			break
		}
		assert.Equal(t, "requests", f.listMethods(), "GET")
	})
}

func TestErrorFormatsResponseBody(t *testing.T) {
	for body, expected := range map[string]string{
		`{"error":{"code":"A","message":"No.","target":"size",
			"details":[{"code":"B","message":"Why.","details":[{"code":"C"}]}]}}`: "A: No. (target size) B: Why. C (request ID r1)",
		`{"code":"C","message":"Bare."}`:    "C: Bare. (request ID r1)",
		`{"error":{"code":"C","target":7}}`: "C (request ID r1)",
		``:                                  "HTTP 400 Bad Request (request ID r1)",
	} {
		runWithFakeClock(t, expected, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(response{400, body, []string{"x-ms-request-id", "r1"}})
			_, err := client.Get(t.Context(), vmID, nil)
			assert.Equal(t, "text", fmt.Sprint(err), expected)
			assert.Equal(t, "status", azure.GetStatus(fmt.Errorf("wrapped: %w", err)), 400)
			assert.Equal(t, "has the code", azure.HasCode(err, "x", "c"), body != "")
		})
	}
}

func TestUserAgentIncludesVariables(t *testing.T) {
	f := newFakeNetwork(t)
	t.Setenv("AZURE_HTTP_USER_AGENT", "pid-1\r\n")
	t.Setenv("VSCODEEXT_USER_AGENT", "code/2")
	settings := f.newSettings(principal)
	settings.UserAgent = "azure_rm_vm/1.2.3 Ansible/2.20.0"
	_, err := connect(t, settings).Delete(t.Context(), vmID)
	assert.RequireNoError(t, err)
	for _, request := range []recordedRequest{f.tokenRequests[0], f.requests[0]} {
		assert.Contains(t, request.UserAgent(), "azure_rm_vm/1.2.3 Ansible/2.20.0 pid-1 code/2 azsdk-go-")
	}
}
