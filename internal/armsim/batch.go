package armsim

import (
	"net/http"
	"net/url"
)

const (
	batchPath    = "/batch"
	maxBatchSize = 500
)

func listBatchRoutes() []route {
	return []route{{"POST", "batch", "", (*Server).serveBatch}}
}

// serveBatch serves the GET requests in the body of c in one response. Azure may instead respond to a large batch with
// 202, which would be slower. With Settings.Throttle, each request takes a token as if it were sent alone.
func (s *Server) serveBatch(c *call, _ []string) (Response, error) {
	body, err := c.decodeBody()
	if err != nil {
		return Response{}, err
	}
	requests := getObjects(body, "requests")
	if len(requests) > maxBatchSize {
		return Response{}, newBadRequest("BatchRequestsLimitExceeded", "A batch has at most %d requests.", maxBatchSize)
	}
	responses := []any{}
	for _, request := range requests {
		address, err := url.Parse(getString(request, "url"))
		if err != nil || !matchesString(request, "httpMethod", http.MethodGet) {
			return s.rejectUnrouted(c)
		}
		item := newCall(http.MethodGet, address, c.header, nil)
		item.principal = c.principal
		response, err := s.serveARM(item)
		if err != nil {
			apiError := toAPIError(err)
			response = Response{Status: apiError.Status, Body: Object{"error": apiError.toObject()}}
			s.setRetryAfter(item, apiError.retryAfter)
		}
		headers := Object{}
		for name := range item.responseHeader {
			headers[name] = item.responseHeader.Get(name)
		}
		responses = append(responses, Object{
			"name": request["name"], "httpStatusCode": response.Status, "headers": headers, "content": response.Body,
		})
	}
	return respondOK(Object{"responses": responses})
}
