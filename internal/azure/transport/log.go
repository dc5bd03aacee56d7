package transport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"azure_rm_vm/internal/arm"
)

// LogDetail selects whether a pipeline's bodies are logged.
type LogDetail bool

// Authentication is logged WithoutBodies, because its bodies are credentials.
const (
	WithBodies    LogDetail = true
	WithoutBodies LogDetail = false
)

// A Log is the wire log: one line of JSON for each request and each response. Each line is one append, so the lines of
// concurrent forks do not interleave.
type Log struct {
	mask         func(string) string
	requestCount atomic.Int64

	mu   sync.Mutex
	file *os.File
	err  error
}

type logLine struct {
	Time time.Time `json:"time"`
	// ID pairs a response with its request. It is the process ID and a counter.
	ID      string            `json:"id"`
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Status  int               `json:"status,omitempty"`
	Error   string            `json:"error,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    any               `json:"body,omitempty"`
}

// OpenLog opens the log at path with mode 0600. All logged text passes through mask.
func OpenLog(path string, mask func(string) string) (*Log, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = file.Chmod(0o600)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Log{file: file, mask: mask}, nil
}

// Close closes the file and returns the first write error.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.err, l.file.Close())
}

func (l *Log) newPolicy(detail LogDetail) PolicyFunc {
	return func(req *policy.Request) (*http.Response, error) {
		raw := req.Raw()
		request := logLine{
			ID:     fmt.Sprintf("%d-%d", os.Getpid(), l.requestCount.Add(1)),
			Method: raw.Method,
			URL:    l.maskText(raw.URL.String()),
		}
		response := request
		request.Headers = l.filterHeaders(raw.Header)
		if detail == WithBodies && req.Body() != nil {
			body, err := io.ReadAll(req.Body())
			if err := errors.Join(err, req.RewindBody()); err != nil {
				return nil, &UnsentError{Err: err, Final: true}
			}
			request.Body = l.redactBody(body)
		}
		l.writeLine(request)

		resp, err := req.Next()
		if err != nil {
			response.Error = l.maskText(err.Error())
		} else {
			response.Status, response.Headers = resp.StatusCode, l.filterHeaders(resp.Header)
			if detail == WithBodies {
				response.Body = l.redactBody(GetBody(resp))
			}
		}
		l.writeLine(response)
		return resp, err
	}
}

func (l *Log) writeLine(line logLine) {
	line.Time = time.Now().UTC()
	l.mu.Lock()
	defer l.mu.Unlock()
	encoder := json.NewEncoder(l.file)
	encoder.SetEscapeHTML(false)
	l.err = cmp.Or(l.err, encoder.Encode(line))
}

func (l *Log) filterHeaders(header http.Header) map[string]string {
	logged := map[string]string{}
	for name, values := range header {
		if isLoggedHeader(strings.ToLower(name)) {
			logged[name] = l.maskText(strings.Join(values, ", "))
		}
	}
	return logged
}

func isLoggedHeader(name string) bool {
	switch name {
	case "if-match", "if-none-match", "etag", "retry-after", "location", "azure-asyncoperation",
		"x-ms-request-id", "x-ms-correlation-request-id":
		return true
	}
	return strings.HasPrefix(name, "x-ms-ratelimit-")
}

func (l *Log) redactBody(body []byte) any {
	if len(body) == 0 {
		return nil
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		// Secrets cannot be located by path in a truncated body.
		return fmt.Sprintf("(%d bytes that are not JSON)", len(body))
	}
	return l.maskValue(arm.Redact(value))
}

// maskValue masks the strings in the decoded value, because JSON escaping changes a secret's bytes.
func (l *Log) maskValue(value any) any {
	switch value := value.(type) {
	case string:
		return l.maskText(value)
	case []any:
		for i, item := range value {
			value[i] = l.maskValue(item)
		}
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[l.mask(key)] = l.maskValue(item)
		}
		return fields
	}
	return value
}

func (l *Log) maskText(s string) string { return redactSignatures(l.mask(s)) }

var urlWithQuery = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s?"']*\?[^\s"]*`) })

// redactSignatures returns text with the query values of each URL redacted, except for known harmless parameters.
// Operation and storage URLs contain signatures.
func redactSignatures(text string) string {
	return urlWithQuery().ReplaceAllStringFunc(text, func(link string) string {
		base, query, _ := strings.Cut(link, "?")
		parameters := strings.Split(query, "&")
		for i, parameter := range parameters {
			name, _, _ := strings.Cut(parameter, "=")
			switch strings.Replace(name, "%24", "$", 1) {
			case "api-version", "$expand", "$filter", "$top", "$orderby", "statusOnly", "skipShutdown", "monitor":
			default:
				parameters[i] = name + "=REDACTED"
			}
		}
		return base + "?" + strings.Join(parameters, "&")
	})
}
