package chain

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"

	tlogproof "github.com/transparency-dev/formats/proof"
	"golang.org/x/mod/sumdb/tlog"
)

// A Proof shows, with no ledger at hand, that an event is in a checkpoint's chain. Its text is a
// C2SP tlog-proof whose extra data is the event's line.
type Proof struct {
	Line       []byte
	Index      uint64     // the event's seq less one
	Path       [][32]byte // from [Tree.Path]
	Checkpoint []byte     // signed
}

// FormatProof returns a proof's text.
func FormatProof(p Proof) []byte {
	return tlogproof.TLogProof{ExtraData: p.Line, Index: p.Index, Hashes: p.Path, Checkpoint: p.Checkpoint}.Marshal()
}

// ParseProof reads a proof's text. It checks nothing: [CheckProof] does.
func ParseProof(text []byte) (Proof, error) {
	// The library reads lines of up to 64 KiB, and an event can be longer, so that line is taken out.
	header, rest, _ := bytes.Cut(asWritten(text), []byte("\nextra "))
	extra, rest, found := bytes.Cut(rest, []byte("\n"))
	line, err := base64.StdEncoding.AppendDecode(nil, extra)
	if !found || err != nil {
		return Proof{}, errors.New("the proof is malformed: its second line must be the word extra and an event in base64")
	}
	var p tlogproof.TLogProof
	if err := p.Unmarshal(fmt.Appendf(nil, "%s\n%s", header, rest)); err != nil {
		return Proof{}, fmt.Errorf("the proof is malformed: %w", err)
	}
	return Proof{Line: line, Index: p.Index, Path: p.Hashes, Checkpoint: p.Checkpoint}, nil
}

// CheckProof checks the line against its hash, the hash against the checkpoint, and the checkpoint
// against publicKey.
func CheckProof(p Proof, publicKey string) (Checkpoint, error) {
	c, err := OpenCheckpoint(p.Checkpoint, publicKey)
	if err != nil {
		return Checkpoint{}, err
	}
	link, err := CheckLine(p.Line)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("the proof's event was changed: %w", err)
	}
	path := make(tlog.RecordProof, len(p.Path))
	for i, hash := range p.Path {
		path[i] = hash
	}
	if link.Seq != p.Index+1 || tlog.CheckRecord(path, int64(c.Size), c.Root, int64(p.Index), tlog.RecordHash(link.Hash[:])) != nil {
		return Checkpoint{}, fmt.Errorf("the proof does not lead from event %d to the signed root", link.Seq)
	}
	return c, nil
}
