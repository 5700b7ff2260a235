package index

import "testing"

// ShareFiles makes snapshots open their files as they do on Windows, until the test ends.
func ShareFiles(t *testing.T) {
	before := shareFiles
	shareFiles = true
	t.Cleanup(func() { shareFiles = before })
}
