package observe

import (
	"context"
	"sync"
	"sync/atomic"

	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/recovery"
)

// A listPrefetch scans a list's companions concurrently with it, because the pages of
// each list arrive one after another. What it does not store is requested in the usual way.
type listPrefetch struct {
	scans sync.WaitGroup
	// pageCount is the length of the main list, once that is known. A companion stops at twice that.
	pageCount atomic.Int64
}

func (p *listPrefetch) start(ctx context.Context, loader *Loader, companions []cache.Companion) {
	shouldStop := func(pageCount int) bool { return p.pageCount.Load() > 0 && int64(pageCount) >= 2*p.pageCount.Load() }
	for _, companion := range companions {
		p.scans.Go(func() {
			// The same panic recurs, and is reported, when the resources are requested.
			_ = recovery.CatchPanic(func() error {
				loader.scanPages(ctx, listScan{scope: companion.Scope, forStatus: companion.ForStatus}, nil, shouldStop)
				return nil
			})
		})
	}
}

func (p *listPrefetch) wait(pageCount int) {
	p.pageCount.Store(int64(pageCount))
	p.scans.Wait()
}
