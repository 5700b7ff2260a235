package lowerhex

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"
)

func TestOnlyLowerCaseDigitsPassInEveryPlace(t *testing.T) {
	var hash [32]byte
	for place := range 64 {
		for c := range 256 {
			text := bytes.Repeat([]byte("7e"), 32)
			text[place] = byte(c)
			err := Decode(&hash, text)
			if isDigit := strings.IndexByte("0123456789abcdef", byte(c)) >= 0; isDigit != (err == nil) || isDigit && hex.EncodeToString(hash[:]) != string(text) {
				t.Fatalf("%q: %x, %v", text, hash, err)
			}
		}
	}
	for _, size := range []int{0, 62, 63, 65, 66} {
		if Decode(&hash, bytes.Repeat([]byte("a"), size)) == nil {
			t.Errorf("%d digits passed", size)
		}
	}
}
