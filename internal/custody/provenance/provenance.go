// Package provenance tells how some files were made, in the formats that other tools read: in-toto
// statements with SLSA provenance, and an RO-Crate with the Process Run profile. It knows nothing of ledgers.
package provenance

import (
	"time"

	"github.com/record/record/artifact"
)

const home = "https://github.com/record/record"

// A File is one record of some bytes.
type File struct {
	ID   string
	Name string // its path in the workspace, or else its recorded name
	Held string // where the release has its bytes, if it does
	artifact.Content
	Marks []string
}

// An Activity made some files from others.
type Activity struct {
	ID, Subject, Actor string
	Ledger, PulledBy   string // if Actor did it in another ledger
	Started, Ended     time.Time
	Step               bool     // it was the run of a command
	Command            *Command // if that is published
	Inputs, Outputs    []*File
}

// A Command is what a step ran.
type Command struct {
	Arguments []string           `json:"arguments"`
	Line      string             `json:"line"` // for a shell, with the redirections
	Folder    string             `json:"folder,omitzero"`
	Env       map[string]*string `json:"env,omitempty"`
}

// A History is files, oldest first, and the activities that made them.
type History struct {
	Origin     string // the ledger in which the ids are unique
	Files      []*File
	Activities []*Activity
}
