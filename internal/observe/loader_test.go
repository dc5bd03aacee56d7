package observe

import (
	"testing"

	"azure_rm_vm/internal/cache"
	"azure_rm_vm/tests/assert"
)

func TestLoadStopsWithoutProgress(t *testing.T) {
	loader, passCount := NewLoader(nil), 0
	request := cache.Request{Path: "/never"}
	_, err := loader.Load(t.Context(), Job[int]{Evaluate: func(reader *cache.Reader) int {
		// The miss is of a request that the store has by the time it would be fetched, so no round loads anything.
		passCount++
		request.Path += "x"
		reader.GetResponse(request)
		loader.Store.Put(request, cache.Response{Status: cache.NotFound})
		return 0
	}})
	assert.ErrorContains(t, err, "no progress")
	assert.Equal(t, "passes", passCount, maxRounds+1)
}
