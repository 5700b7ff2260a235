package audit

import "testing"

// SpillAt makes an audit's state spill to disk at that size, until the test ends.
func SpillAt(t *testing.T, size int) {
	before := bytesInMemory
	bytesInMemory = size
	t.Cleanup(func() { bytesInMemory = before })
}
