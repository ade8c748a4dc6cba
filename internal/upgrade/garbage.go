package upgrade

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// spaceOutCollections lets garbage grow to 24 MB and half of what is held. Left alone, the collector would run after
// every few files of a small project, since little outlives one, and would double the memory of a large project.
var spaceOutCollections = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		paceCollector(0)
	}
})

// paceCollector runs again after each collection.
func paceCollector(held uint64) {
	const garbage, leastHeap = 24 << 20, 4 << 20 // the collector takes the heap to be no smaller
	debug.SetGCPercent(int(50 + 100*garbage/max(held, leastHeap)))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		paceCollector(live[0].Value.Uint64())
	}, struct{}{})
}
