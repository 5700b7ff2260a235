package audit

import "testing"

// SpillEvery makes an audit's state spill to disk that often, until the test ends.
func SpillEvery(t *testing.T, events uint64) {
	before := eventsInMemory
	eventsInMemory = events
	t.Cleanup(func() { eventsInMemory = before })
}
