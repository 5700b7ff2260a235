package s3

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/record/record/internal/rules"
)

// An Address is a bucket, and the prefix in it that belongs to one ledger.
type Address struct {
	Bucket string
	Prefix string // with no slash at either end
}

// ParseAddress reads s3://BUCKET/PREFIX. Its errors do not quote the text, which may hold a secret.
func ParseAddress(text string) (Address, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	bucket, prefix, _ := strings.Cut(rest, "/")
	a := Address{bucket, strings.TrimRight(prefix, "/")}
	switch {
	case !strings.EqualFold(scheme, "s3"):
		return a, rules.Invalid("the place for objects must be s3://BUCKET/PREFIX; name a store other than Amazon's in AWS_ENDPOINT_URL")
	case strings.ContainsAny(rest, "@?#") || strings.Contains(bucket, ":"):
		return a, rules.Invalid("s3://BUCKET/PREFIX takes no credentials, port or settings; give them in AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")
	case s3utils.CheckValidBucketName(bucket) != nil:
		return a, rules.Invalid("in s3://BUCKET/PREFIX, a bucket's name has 3 to 63 letters, digits, dots and hyphens")
	case a.Prefix != "" && (!fs.ValidPath(a.Prefix) || a.Prefix == "." || len(a.Prefix) > 800 || strings.ContainsFunc(a.Prefix, unicode.IsControl)):
		return a, rules.Invalid("in s3://BUCKET/PREFIX, the prefix must be a plain path of at most 800 bytes")
	}
	return a, nil
}

func (a Address) String() string { return strings.TrimSuffix("s3://"+a.Bucket+"/"+a.Prefix, "/") }

func (a Address) key(name string) string { return strings.TrimPrefix(a.Prefix+"/"+name, "/") }

// A Note is what a ledger remembers of its bucket. The store's endpoint and the credentials are no part of it.
type Note struct {
	Address
	// Owner is a random name that the prefix holds too. So a ledger that is pointed at the wrong store neither
	// writes there nor calls its objects missing, and no two ledgers drop each other's objects.
	Owner string
}

// NewNote returns the note for a new ledger.
func NewNote(a Address) Note { return Note{a, rand.Text()} }

// Text returns the two lines that ParseNote reads.
func (n Note) Text() string { return fmt.Sprintf("%s\n%s\n", n.Address, n.Owner) }

// ParseNote reads a note.
func ParseNote(text string) (Note, error) {
	url, owner, _ := strings.Cut(strings.TrimPrefix(text, "\uFEFF"), "\n")
	a, err := ParseAddress(url)
	if owner = strings.TrimSpace(owner); err != nil || owner == "" {
		return Note{}, errors.New("the ledger's note of its bucket is damaged; its two lines are s3://BUCKET/PREFIX and the text of PREFIX/" + ownerKey)
	}
	return Note{a, owner}, nil
}
