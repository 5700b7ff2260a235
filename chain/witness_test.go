package chain

import (
	"bytes"
	"crypto/rand"
	"strings"
	"testing"

	cosignature "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestALedgersKeyVouchesForThatLedgerAlone(t *testing.T) {
	general := must(GenerateKey())
	own, scratch := must(KeyOfOrigin(general, "record/own")), must(KeyOfOrigin(general, "record/scratch"))
	public := must(PublicKey(own))
	if !strings.HasPrefix(public, "record/own+") || must(KeyOfOrigin(own, "record/other")) != own || must(SigningKey(own)).Equal(must(SigningKey(scratch))) {
		t.Fatalf("the keys are not one for each origin: %s", public)
	}
	if _, err := OpenCheckpoint(must(SignCheckpoint(Checkpoint{Origin: "record/own", Size: 1}, own)), public); err != nil {
		t.Error(err)
	}
	for _, key := range []string{own, scratch, general} {
		if _, err := OpenCheckpoint(must(SignCheckpoint(Checkpoint{Origin: "record/scratch", Size: 1}, key)), public); err == nil {
			t.Error("a checkpoint of another ledger passes")
		}
	}
	if _, err := KeyOfOrigin(general, "record/a b"); err == nil {
		t.Error("a key's name has a space")
	}
}

// Others trust the derived key, so a user's one key must always give the same.
func TestTheKeyOfAnOriginIsFrozen(t *testing.T) {
	general, _, _ := note.GenerateKey(bytes.NewReader(make([]byte, 32)), generalKey)
	if got := must(PublicKey(must(KeyOfOrigin(general, "record/own")))); got != "record/own+a1235bcf+ATiBHnfHxB8OOdZ/KuNWVrcmhV66Ct+T+/J59244bHQr" {
		t.Errorf("got %s", got)
	}
}

func TestACosignatureHoldsForOneTextAndOneKey(t *testing.T) {
	private, plain, _ := note.GenerateKey(rand.Reader, "example.org/witness")
	_, other, _ := note.GenerateKey(rand.Reader, "example.org/witness")
	key := must(cosignature.VKeyToCosignatureV1(plain))
	signed := must(SignCheckpoint(Checkpoint{Origin: "record/own", Size: 7}, must(GenerateKey())))
	text, _, _ := strings.Cut(string(signed), "\n\n")
	_, line, _ := bytes.Cut(must(note.Sign(&note.Note{Text: text + "\n"}, must(cosignature.NewSignerForCosignatureV1(private)))), []byte("\n\n"))
	signed = append(signed, line...)

	w := must(ParseWitness(" " + key + "\r\n"))
	if got, at := w.Cosigned(bytes.ReplaceAll(signed, []byte("\n"), []byte("\r\n"))); !bytes.Equal(got, line) || at.Year() < 2020 || !w.Same(must(ParseWitness(plain))) {
		t.Errorf("got %q at %v", got, at)
	}
	if got, _ := w.Cosigned(bytes.Replace(signed, []byte("\n7\n"), []byte("\n8\n"), 1)); got != nil {
		t.Error("a changed checkpoint keeps its cosignature")
	}
	if got, _ := must(ParseWitness(other)).Cosigned(signed); got != nil {
		t.Error("another key of the same name passes")
	}
	for _, bad := range []string{"", private, "x" + key, "x" + plain, key[:len(key)-4]} {
		if _, err := ParseWitness(bad); err == nil {
			t.Errorf("%.30q is taken for a key", bad)
		}
	}
}
