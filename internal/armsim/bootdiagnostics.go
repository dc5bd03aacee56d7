package armsim

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	bootDiagnosticsEnabledPath = "properties.diagnosticsProfile.bootDiagnostics.enabled"
	// blobContainer is the first segment of a blob's path. The VM's ID and the blob's name follow it.
	blobContainer = "bootdiagnostics"
	serialLogBlob = "serialconsole.log"
	// blobPageBytes is the size that NUL bytes pad a serial log to a multiple of.
	blobPageBytes = 512
)

func listBootDiagnosticsActions() []action {
	return bindActions(typeVM, action{name: "retrieveBootDiagnosticsData", handle: (*Server).retrieveBootDiagnostics})
}

func (s *Server) retrieveBootDiagnostics(c *call, vm *resource) (Response, error) {
	const parameter = "sasUriExpirationTimeInMinutes"
	minutes, err := strconv.Atoi(cmp.Or(c.query.Get(parameter), "120"))
	if err != nil || minutes < 1 || minutes > 1440 {
		return Response{}, newInvalidValue(parameter)
	}
	if !getBool(vm.body, bootDiagnosticsEnabledPath) {
		return Response{}, newNotAllowed("Boot diagnostics is not enabled for VM '%s'.", vm.id.getName())
	}
	expiry := time.Now().Add(time.Duration(minutes) * time.Minute).UTC().Format(time.RFC3339)
	buildSignedURL := func(blob string) string {
		path := "/" + blobContainer + vm.id.String() + "/" + blob
		query := url.Values{"sv": {"2018-03-28"}, "sr": {"b"}, "sp": {"r"}, "se": {expiry},
			"sig": {s.signBlob(path, expiry)}}
		return s.buildURL(path, query)
	}
	return respondOK(Object{
		"consoleScreenshotBlobUri": buildSignedURL(
			"screenshot.bmp",
		),
		"serialConsoleLogBlobUri": buildSignedURL(serialLogBlob),
	})
}

func (s *Server) signBlob(path, expiry string) string {
	digest := sha256.Sum256([]byte(s.CertFile + path + expiry))
	return base64.StdEncoding.EncodeToString(digest[:])
}

// serveBlob serves a serial log as the storage service does: by signature only, with errors in XML.
func (s *Server) serveBlob(c *call) (Response, error) {
	expiry := c.query.Get("se")
	switch {
	case c.method != http.MethodGet:
		return s.rejectUnrouted(c)
	case c.header.Get("Authorization") != "":
		return respondBlobError(c, http.StatusUnauthorized, "InvalidAuthenticationInfo")
	case c.query.Get("sig") != s.signBlob(c.getPath(), expiry) || expiry < time.Now().UTC().Format(time.RFC3339):
		return respondBlobError(c, http.StatusForbidden, "AuthenticationFailed")
	}
	vmID, isSerialLog := strings.CutSuffix(strings.TrimPrefix(c.getPath(), "/"+blobContainer), "/"+serialLogBlob)
	vm := s.findResource(vmID)
	if !isSerialLog || vm == nil || s.getSerialLog(vm) == "" {
		return respondBlobError(c, http.StatusNotFound, "BlobNotFound")
	}
	blob := []byte(s.getSerialLog(vm))
	return respondBlobRange(c, append(blob, make([]byte, (blobPageBytes-len(blob)%blobPageBytes)%blobPageBytes)...))
}

func (s *Server) getSerialLog(vm *resource) string {
	for _, guest := range s.listGuests(vm) {
		if guest.SerialLog != nil {
			return *guest.SerialLog
		}
	}
	return "[    0.000000] Simulated boot\r\n" + vm.id.getName() + " login: "
}

// blobRangePattern has the two forms that the storage service supports. It ignores others, such as bytes=-500.
var blobRangePattern = regexp.MustCompile(`^bytes=(\d+)-(\d*)$`)

func respondBlobRange(c *call, blob []byte) (Response, error) {
	c.responseHeader.Set("Content-Type", "text/plain")
	bounds := blobRangePattern.FindStringSubmatch(cmp.Or(c.header.Get("x-ms-range"), c.header.Get("Range")))
	if bounds == nil {
		return respondOK(blob)
	}
	first, firstErr := strconv.Atoi(bounds[1])
	last, lastErr := strconv.Atoi(cmp.Or(bounds[2], strconv.Itoa(len(blob))))
	last = min(last, len(blob)-1)
	if firstErr != nil || lastErr != nil || first > last {
		return respondBlobError(c, http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
	}
	c.responseHeader.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, len(blob)))
	return Response{Status: http.StatusPartialContent, Body: blob[first : last+1]}, nil
}

func respondBlobError(c *call, status int, code string) (Response, error) {
	c.responseHeader.Set("Content-Type", "application/xml")
	c.responseHeader.Set("x-ms-error-code", code)
	body := fmt.Appendf(nil, `<?xml version="1.0" encoding="utf-8"?><Error><Code>%s</Code></Error>`, code)
	return Response{Status: status, Body: body}, nil
}
