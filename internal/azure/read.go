package azure

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/url"

	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

// Get reads the resource at path, which is unescaped, such as a resource ID.
func (c *Client) Get(ctx context.Context, path string, query url.Values) (json.RawMessage, error) {
	requestURL, err := route.BuildURL(c.session.Cloud.Endpoint, path, query)
	if err != nil {
		return nil, err
	}
	return c.readBody(ctx, http.MethodGet, path, requestURL)
}

// Post sends the read-only action at path, such as retrieveBootDiagnosticsData, and returns the response body.
// It works in check mode, and returns an error for an action that writes.
func (c *Client) Post(ctx context.Context, path string, query url.Values) (json.RawMessage, error) {
	requestURL, err := route.BuildURL(c.session.Cloud.Endpoint, path, query)
	if err != nil {
		return nil, err
	}
	if !route.IsReadOnly(http.MethodPost, path) {
		return nil, fmt.Errorf("%s is not a read-only action", path)
	}
	return c.readBody(ctx, http.MethodPost, path, requestURL)
}

func (c *Client) readBody(ctx context.Context, method, path, requestURL string) (json.RawMessage, error) {
	req := request{path: path, send: c.newSender(method, requestURL)}
	if parsed, err := url.Parse(requestURL); err == nil {
		req.version = parsed.Query().Get("api-version")
	}
	resp, err := c.sendWithRecovery(ctx, req, &transport.Call{})
	if err != nil {
		return nil, err
	}
	return resp.body, nil
}

// A Page is one page of a list. It may be empty and still have More.
type Page struct {
	Items []json.RawMessage
	More  bool
}

// Pages returns the pages of the list at path. A page is fetched only when the loop continues, and an error ends the
// sequence.
func (c *Client) Pages(ctx context.Context, path string, query url.Values) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		requestURL, err := route.BuildURL(c.session.Cloud.Endpoint, path, query)
		for seen := map[string]bool{}; err == nil; {
			seen[requestURL] = true
			var items []json.RawMessage
			items, requestURL, err = c.readPage(ctx, path, requestURL)
			if err != nil {
				break
			}
			if !yield(Page{Items: items, More: requestURL != ""}, nil) || requestURL == "" {
				return
			}
			if seen[requestURL] {
				err = fmt.Errorf("the nextLink values of %s form a cycle", path)
			}
		}
		yield(Page{}, err)
	}
}

func (c *Client) readPage(
	ctx context.Context,
	path, requestURL string,
) (items []json.RawMessage, next string, err error) {
	body, err := c.readBody(ctx, http.MethodGet, path, requestURL)
	if err != nil {
		return nil, "", err
	}
	var page struct {
		Value    []json.RawMessage
		NextLink string
	}
	// The lists of marketplace images are bare arrays.
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		err = json.Unmarshal(body, &page.Value)
	} else {
		err = json.Unmarshal(body, &page)
	}
	if err != nil {
		return nil, "", fmt.Errorf("the response for %s is not a list: %w", path, err)
	}
	return page.Value, page.NextLink, nil
}

// listItems returns all items of the list at path.
func listItems[T any](ctx context.Context, c *Client, path string) (all []T, err error) {
	for page, err := range c.Pages(ctx, path, nil) {
		if err != nil {
			return nil, err
		}
		for _, raw := range page.Items {
			var item T
			if err := json.Unmarshal(raw, &item); err != nil {
				return nil, fmt.Errorf("cannot read an item of %s: %w", path, err)
			}
			all = append(all, item)
		}
	}
	return all, nil
}
