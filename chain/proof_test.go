package chain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	tlogformat "github.com/transparency-dev/formats/log"
	tlogproof "github.com/transparency-dev/formats/proof"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func TestTreeAgreesWithTlog(t *testing.T) {
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	trees := make([]Tree, 70)
	for size := range int64(len(trees)) {
		event := Sum([]byte{byte(size)})
		more, _ := tlog.StoredHashes(size, event[:], reader)
		stored = append(stored, more...)
		root, _ := tlog.TreeHash(size+1, reader)
		for i := range trees {
			trees[i].Watch = uint64(i + 1)
			trees[i].Add(event)
			path, _ := tlog.ProveRecord(size+1, int64(i), reader)
			if trees[i].Root() != root || !slices.EqualFunc(trees[i].Path(), path, func(a [32]byte, b tlog.Hash) bool { return a == b }) {
				t.Fatalf("event %d of %d has another root or path", i+1, size+1)
			}
		}
	}
}

func sampleProof(t testing.TB, text string) (p Proof, publicKey string) {
	private, _ := GenerateKey()
	publicKey, _ = PublicKey(private)
	tree, e := Tree{Watch: 3}, Event{Actor: "ana", Type: "note", Body: fmt.Appendf(nil, `{"text":%q}`, text)}
	for range 6 {
		e.Seq, e.Prev = e.Seq+1, e.Hash
		if line, _ := FormatLine(&e); e.Seq == tree.Watch {
			p.Line = line
		}
		tree.Add(e.Hash)
	}
	signed, err := SignCheckpoint(Checkpoint{"record/test", tree.Size(), tree.Root()}, private)
	if err != nil {
		t.Fatal(err)
	}
	return Proof{p.Line, 2, tree.Path(), signed}, publicKey
}

func check(text []byte, publicKey string) error {
	p, err := ParseProof(text)
	if err == nil {
		_, err = CheckProof(p, publicKey)
	}
	return err
}

func TestOtherReadersUnderstandProofsAndCheckpoints(t *testing.T) {
	p, publicKey := sampleProof(t, "short")
	var theirs tlogproof.TLogProof
	if err := theirs.Unmarshal(FormatProof(p)); err != nil || !bytes.Equal(theirs.ExtraData, p.Line) {
		t.Fatal(err)
	}
	verifier, _ := note.NewVerifier(publicKey)
	if c, _, _, err := tlogformat.ParseCheckpoint(theirs.Checkpoint, "record/test", verifier); err != nil || c.Size != 6 {
		t.Fatal(c, err)
	}
}

func TestAProofSurvivesMailAndHoldsTheLongestEvent(t *testing.T) {
	p, publicKey := sampleProof(t, strings.Repeat("x", MaxLine-300))
	mailed := bytes.ReplaceAll(FormatProof(p), []byte("\n"), []byte(" \r\n"))
	if err := check(append(mailed, "\r\n"...), publicKey); err != nil {
		t.Fatal(err)
	}
}

func TestAChangedProofFails(t *testing.T) {
	p, publicKey := sampleProof(t, "short")
	fails := func(what string) {
		if check(FormatProof(p), publicKey) == nil {
			t.Fatalf("a proof passes with another %s", what)
		}
	}
	for i := range p.Path {
		p.Path[i][0] ^= 1
		fails("hash")
		p.Path[i][0] ^= 1
	}
	signedText, _, _ := bytes.Cut(p.Checkpoint, []byte("\n\n"))
	for _, part := range [][]byte{p.Line, signedText} {
		for i := range part {
			part[i] ^= 1
			fails("byte")
			part[i] ^= 1
		}
	}
	p.Index++
	fails("index")
	if p.Index--; check(FormatProof(p), publicKey) != nil {
		t.Fatal("the true proof fails")
	}
	_, publicKey = sampleProof(t, "short")
	fails("key")
}

func FuzzProof(f *testing.F) {
	p, publicKey := sampleProof(f, "short")
	f.Add(FormatProof(p))
	f.Fuzz(func(t *testing.T, text []byte) {
		got, _ := ParseProof(text)
		_, _ = ParseCheckpoint(got.Checkpoint)
		if check(text, publicKey) == nil && !bytes.Equal(got.Line, p.Line) {
			t.Fatalf("a proof of another event passes: %s", got.Line)
		}
	})
}

func ExampleCheckProof() {
	private, _ := GenerateKey()
	public, _ := PublicKey(private)
	e := Event{Link: Link{Head: Head{Seq: 1}}, Actor: "ana", Type: "note", Body: []byte(`{}`)}
	line, _ := FormatLine(&e)

	tree := Tree{Watch: e.Seq}
	tree.Add(e.Hash)
	signed, _ := SignCheckpoint(Checkpoint{Origin: "record/example", Size: tree.Size(), Root: tree.Root()}, private)

	checkpoint, err := CheckProof(Proof{Line: line, Index: e.Seq - 1, Path: tree.Path(), Checkpoint: signed}, public)
	fmt.Println(checkpoint.Origin, checkpoint.Size, err)
	// Output: record/example 1 <nil>
}
