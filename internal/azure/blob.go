package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"azure_rm_vm/internal/azure/transport"
)

// ReadBlobTail returns the last maxBytes of the blob at signedURL, and the offset at which they start. It sends no
// access token, and its errors do not contain the URL. A missing or empty blob has no content.
func (c *Client) ReadBlobTail(ctx context.Context, signedURL string, maxBytes int64) (tail []byte, offset int64,
	err error) {
	options := c.config.BuildOptions(transport.WithoutBodies)
	options.Retry.MaxRetries, options.Retry.RetryDelay = transport.MaxRetries, 150*time.Millisecond
	pipeline := runtime.NewPipeline("azcore", "v1.0.0", runtime.PipelineOptions{}, &options)
	// The storage service has no suffix ranges, so the first response supplies the size.
	tail, blobSize, err := readBlobRange(ctx, pipeline, signedURL, 0, maxBytes)
	if err != nil || blobSize <= maxBytes {
		return tail, 0, err
	}
	tail, _, err = readBlobRange(ctx, pipeline, signedURL, blobSize-maxBytes, maxBytes)
	return tail, blobSize - maxBytes, err
}

// readBlobRange returns up to length bytes from offset, and the size of the whole blob.
func readBlobRange(
	ctx context.Context, pipeline runtime.Pipeline, signedURL string, offset, length int64,
) (content []byte, blobSize int64, err error) {
	req, err := runtime.NewRequest(ctx, http.MethodGet, signedURL)
	if err != nil || req.Raw().URL.Scheme != "https" {
		return nil, 0, errors.New("Azure returned no HTTPS URL for the blob")
	}
	req.Raw().Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	raw, err := pipeline.Do(req)
	if err != nil {
		return nil, 0, err
	}
	defer raw.Body.Close()
	resp, host := readResponse(raw), req.Raw().URL.Host
	errorCode := resp.header.Get("x-ms-error-code")
	if errorCode == "BlobNotFound" || resp.status == http.StatusRequestedRangeNotSatisfiable {
		return nil, 0, nil
	}
	_, size, _ := strings.Cut(resp.header.Get("Content-Range"), "/")
	blobSize, err = strconv.ParseInt(size, 10, 64)
	if resp.status != http.StatusPartialContent || err != nil {
		return nil, 0, fmt.Errorf("%s returned HTTP %s instead of a range of the blob", host,
			strings.TrimSpace(fmt.Sprint(resp.status, " ", errorCode)))
	}
	return resp.body, blobSize, nil
}
