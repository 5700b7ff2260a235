package artifact_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"os"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/testenv"
)

func TestSumMatchesTheOfficialBLAKE3Vectors(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "blake3-vectors.json"))
	if err != nil {
		t.Fatal(err)
	}
	var vectors struct {
		Cases []struct {
			Length int    `json:"input_len"`
			Hash   string `json:"hash"`
		}
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors.Cases) == 0 {
		t.Fatal(err)
	}
	for _, vector := range vectors.Cases {
		input := make([]byte, vector.Length)
		for i := range input {
			input[i] = byte(i % 251)
		}
		got, err := artifact.Sum(bytes.NewReader(input))
		if err != nil || got.Digest.String() != vector.Hash[:64] || got.SHA256 != sha256.Sum256(input) || got.Size != int64(len(input)) {
			t.Errorf("%d bytes: got %+v, %v", vector.Length, got, err)
		}
	}
}
