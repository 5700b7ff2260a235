package excerpt

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/storage/folder"
)

// A Release is the proved excerpt of a release, and what its last events say.
type Release struct {
	Lines  [][]byte
	Events []rules.Event
	// Published joins the release's own events, which are the last of Events, from Opening on.
	Published publish.ReleasePublished
	Opening   rules.Event
	// Checkpoint is what the lines were proved against. Whoever relies on them checks who signed Signed.
	Checkpoint chain.Checkpoint
	Signed     []byte
}

// A Fault is the reason why a folder holds no proved excerpt.
type Fault struct{ Code, Message string }

func (f *Fault) Error() string { return f.Message }

// Unwrap makes a fault damage to those who only wanted to read.
func (f *Fault) Unwrap() error { return chain.ErrDamaged }

func fault(code, format string, args ...any) error { return &Fault{code, fmt.Sprintf(format, args...)} }

// ReadFolder reads and checks the excerpt of a release. What is wrong with it is a [*Fault].
func ReadFolder(dir string) (*Release, error) {
	events, sum, noEvents := readLines(dir, folder.EventsFile)
	own, _, noRelease := readLines(dir, folder.ReleaseFile)
	proof, noProof := ReadPart(dir, folder.ProofFile)
	signed, noCheckpoint := ReadPart(dir, folder.CheckpointFile)
	if err := cmp.Or(
		missing(noEvents, folder.EventsFile, "missing-event"), missing(noRelease, folder.ReleaseFile, "missing-event"),
		missing(noProof, folder.ProofFile, "bad-proof"), missing(noCheckpoint, folder.CheckpointFile, "missing-checkpoint"),
	); err != nil {
		return nil, err
	}
	r := &Release{Signed: signed, Lines: slices.Concat(events, own)}
	if err := r.check(proof); err != nil {
		return nil, err
	}
	// Anyone can turn a line into a hash of the proof, so only this shows that none was taken out.
	if r.Published.Companions[folder.EventsFile] != sum {
		return nil, fault("changed-excerpt", "%s is not the excerpt that event %d records: events were taken out or put in", folder.EventsFile, r.Checkpoint.Size)
	}
	return r, nil
}

func missing(err error, name, code string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault(code, "%s is missing, so nothing vouches for the files", name)
	}
	return err
}

func (r *Release) check(proofText []byte) (err error) {
	if r.Checkpoint, err = chain.ParseCheckpoint(r.Signed); err != nil {
		return fault("bad-checkpoint", "%v", err)
	}
	proof, err := ParseProof(proofText)
	if err != nil {
		return fault("bad-proof", "%s is malformed: %v", folder.ProofFile, err)
	}
	switch r.Events, err = Check(r.Lines, proof, r.Checkpoint); {
	case errors.Is(err, chain.ErrNewer):
		return err
	case errors.Is(err, ErrUnproved):
		return fault("bad-proof", "%v", err)
	case errors.Is(err, chain.ErrLineEndings):
		return fault("line-endings", "in the excerpt, %v, as git does unless .gitattributes says * -text", err)
	case err != nil:
		return fault("bad-hash", "in the excerpt, %v", err)
	}
	own := r.ownEvents()
	if len(own) == 0 {
		return fault("not-released", "the excerpt does not end with a release as the checkpoint's last event, so nothing vouches for %s", folder.ManifestFile)
	}
	r.Opening = own[0]
	for _, e := range own {
		r.Published = r.Published.Then(e.Content.(publish.ReleasePublished))
	}
	if created, ok := r.Events[0].Content.(rules.LedgerCreated); !ok || r.Events[0].Seq != 1 || r.Checkpoint.Origin != "record/"+created.ID {
		return fault("other-ledger", "the checkpoint is of the ledger %.80q, whose first event the excerpt does not start with", r.Checkpoint.Origin)
	}
	return nil
}

// ownEvents returns the events of the release that ends where the checkpoint does.
func (r *Release) ownEvents() []rules.Event {
	first := len(r.Events)
	for ; first > 0; first-- {
		e, fromEnd := r.Events[first-1], len(r.Events)-first
		if part, ok := e.Content.(publish.ReleasePublished); !ok || part.Ends() != (fromEnd == 0) || e.Seq+uint64(fromEnd) != r.Checkpoint.Size {
			break
		}
	}
	return r.Events[first:]
}

// Format returns a proof's text: each hash in base64, on a line of its own.
func (p Proof) Format() (text []byte) {
	for _, hash := range p {
		text = append(base64.StdEncoding.AppendEncode(text, hash[:]), '\n')
	}
	return text
}

// ParseProof reads a proof's text, whatever its line endings.
func ParseProof(text []byte) (p Proof, err error) {
	for word := range bytes.FieldsSeq(text) {
		hash, err := base64.StdEncoding.AppendDecode(nil, word)
		if err != nil || len(hash) != sha256.Size {
			return nil, fmt.Errorf("entry %d is no SHA-256 in base64", len(p)+1)
		}
		p = append(p, [32]byte(hash))
	}
	return p, nil
}

// A Command is a line of a release's commands file.
type Command struct {
	Artifact string         `json:"artifact"` // the step's private command object
	Command  jsontext.Value `json:"command"`  // the part of it that is published
}

// ReadCommands returns the commands that a release publishes, by the ids of their artifacts.
func (r *Release) ReadCommands(dir string) (map[string][]byte, error) {
	want, published := r.Published.Companions[folder.CommandsFile]
	if !published {
		return nil, nil
	}
	text, err := ReadPart(dir, folder.CommandsFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && sha256.Sum256(text) != want {
		return nil, fault("changed-file", "%s is missing, or is not the file that the release records", folder.CommandsFile)
	} else if err != nil {
		return nil, err
	}
	commands := map[string][]byte{}
	for line := range bytes.Lines(text) {
		var c Command
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fault("changed-file", "%s is malformed: %v", folder.CommandsFile, err)
		}
		commands[c.Artifact] = append(c.Command, '\n')
	}
	return commands, nil
}
