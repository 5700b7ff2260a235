package chain

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

// frozenSigned pins the message that is signed, and the spelling of a signed line.
const frozenSigned = `{"hash":"50b9eab484ddfe96fb472f837b231f298689cc37268c31c83d263c9bc440639b","seq":3,"prev":"0100000000000000000000000000000000000000000000000000000000000000","time":"2026-12-25T10:00:00.000Z","actor":"ana/1","voice":"ana","signer":"ed25519:O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik","type":"actor.seen","body":{},"sig":"L2T1bXTIrFvksDJGKhUPl9XQ80gqICbhBQVOViFvNoK7iQf4vyJtcnT-2omUUoGKz07w2qs59KsktcaCI1dqCw"}` + "\n"

func signedSample(t *testing.T) (Event, []byte) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	e := Event{
		Link: Link{Head: Head{Seq: 3}, Prev: Hash{1}}, Time: time.Date(2026, 12, 25, 10, 0, 0, 0, time.UTC),
		Actor: "ana/1", Voice: "ana", Signer: SignerOf(key.Public().(ed25519.PublicKey)), Type: "actor.seen", Body: []byte("{}"),
	}
	line, err := SignLine(&e, "survey", key)
	if err != nil {
		t.Fatal(err)
	}
	return e, line
}

func TestASignedLineIsAsTheFormatSays(t *testing.T) {
	e, line := signedSample(t)
	if string(line) != frozenSigned {
		t.Errorf("got %s", line)
	}
	message := "record event v1\nsurvey\n" + string(line[75:bytes.LastIndex(line, []byte(`,"sig":`))])
	if !ed25519.Verify(e.Signer.Key(), []byte(message), e.Sig) {
		t.Error("the signature is not of the documented message")
	}
	read, err := ParseLine(line)
	if _, broken := CheckLine(line); err != nil || broken != nil || read.Signer != e.Signer || !bytes.Equal(read.Sig, e.Sig) {
		t.Errorf("read back %+v, %v, %v", read, err, broken)
	}
}

func TestASignatureCoversEveryByteAndTheLedger(t *testing.T) {
	e, line := signedSample(t)
	if err := CheckSignature(line, "survey", e.Signer); err != nil {
		t.Fatal(err)
	}
	for at := hashedFrom; at < len(line); at++ {
		changed := slices.Clone(line)
		if changed[at] ^= 1; CheckSignature(changed, "survey", e.Signer) == nil {
			t.Errorf("byte %d can change", at)
		}
	}
	other := SignerOf(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize)).Public().(ed25519.PublicKey))
	for _, err := range []error{CheckSignature(line, "scratch", e.Signer), CheckSignature(line, "survey", other), CheckSignature(line, "survey", "")} {
		if !errors.Is(err, ErrSignature) {
			t.Errorf("got %v for another ledger or key", err)
		}
	}
}

func TestSigningMembersHaveOneForm(t *testing.T) {
	e, line := signedSample(t)
	sig := `"sig":"` + base64url.EncodeToString(e.Sig) + `"`
	for _, edit := range [][]string{
		{string(e.Signer), ""}, {string(e.Signer), string(e.Signer) + "A"}, {`"` + string(e.Signer) + `"`, "null"},
		{`"body"`, `"done":false,"body"`}, {`"body"`, `"joins":null,"body"`}, {sig, `"sig":""`}, {sig, `"sig":null`}, {sig, sig + " "}, {`"body":{},` + sig, sig + `,"body":{}`},
	} {
		if _, err := ParseLine([]byte(strings.Replace(string(line), edit[0], edit[1], 1))); !errors.Is(err, ErrMalformed) {
			t.Errorf("with %s for %s, got %v", edit[1], edit[0], err)
		}
	}
}
