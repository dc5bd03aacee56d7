package observe

import (
	"context"
	"net/url"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// maxBlobTailBytes is how much of the end of a blob is read.
const maxBlobTailBytes = 64 << 10

// fetchBlobTail returns the response to a KindBlobTail. Every failure but the end of ctx is Forbidden, so that one
// unreachable storage account does not hide the other results.
func (l *Loader) fetchBlobTail(ctx context.Context, request cache.Request) cache.Response {
	tail, err := l.readBlobTail(ctx, request)
	switch {
	case err != nil && ctx.Err() != nil:
		return cache.Response{Status: cache.Failed, Err: err}
	case err != nil:
		return cache.Response{Status: cache.Forbidden, Err: err}
	}
	return cache.Response{Status: cache.Found, Result: tail}
}

func (l *Loader) readBlobTail(ctx context.Context, request cache.Request) (tail cache.BlobTail, err error) {
	body, err := l.client.Post(ctx, request.Path, url.Values{"sasUriExpirationTimeInMinutes": {"10"}})
	if err != nil {
		return tail, err
	}
	signedURLs, err := arm.Parse(body)
	if err != nil {
		return tail, err
	}
	tail.Content, tail.Offset, err = l.client.ReadBlobTail(
		ctx,
		arm.GetString(signedURLs, request.Variant),
		maxBlobTailBytes,
	)
	return tail, err
}
