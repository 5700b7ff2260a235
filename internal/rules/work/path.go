package work

import (
	"io/fs"
	"strings"
)

// MaxPath is the most bytes in a path.
const MaxPath = 4096

// A Placement says where in a workspace a file was, and whether the ledger keeps its bytes.
type Placement struct {
	// Path is from the workspace's top. One that ends in a slash is a folder that a step left empty.
	Path       string `json:"path,omitzero" since:"2"`
	Executable bool   `json:"executable,omitzero" since:"2"`
	Unstored   bool   `json:"unstored,omitzero" since:"2"` // it was recorded by its digests alone
}

// ValidPath reports whether a path leads down from a workspace's top, and has one spelling.
func ValidPath(path string) bool {
	name := strings.TrimSuffix(path, "/")
	return fs.ValidPath(name) && name != "." && len(path) <= MaxPath && !strings.Contains(path, "\x00")
}
