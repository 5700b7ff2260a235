// Package signkey keeps the keys that a user signs events with. They are OpenSSH's Ed25519 keys, so one
// that the user has already will do.
package signkey

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/text/textfile"
)

const (
	ownFile    = "signing.key"
	chosenFile = "signing.path" // names the key that the user chose in place of the one that record makes
	largestKey = 16 << 10
)

// A Key is a private key, and where it is kept.
type Key struct {
	Public  chain.Signer
	Private crypto.Signer
	File    string
}

// OwnPath returns where the key that record makes for the user belongs.
func OwnPath() (string, error) { return userconfig.Path(ownFile) }

// Paths lists the files of the user's keys, the preferred one first.
func Paths() (paths []string) {
	if note, err := userconfig.Path(chosenFile); err == nil {
		if chosen, _ := textfile.Read(note, largestKey); len(bytes.TrimSpace(chosen)) > 0 {
			paths = append(paths, strings.TrimRight(string(chosen), "\r\n"))
		}
	}
	if own, err := OwnPath(); err == nil {
		if _, err := os.Stat(own); !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, own)
		}
	}
	return paths
}

// Choose makes the key in a file the user's preferred one.
func Choose(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	note, err := userconfig.Path(chosenFile)
	if err == nil {
		err = durable.Mkdir(filepath.Dir(note))
	}
	if err != nil {
		return err
	}
	return durable.WriteFile(note, []byte(path+"\n"), 0o600)
}

// Make writes a new key to a file, unless that exists.
func Make(path string) (made bool, err error) {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return false, err
	}
	block, err := ssh.MarshalPrivateKey(private, "record")
	if err != nil {
		return false, err
	}
	return true, userconfig.Create(path, pem.EncodeToMemory(block))
}

// Load reads a key. For one with a passphrase, or for a public key alone, ssh-agent does the signing.
func Load(path string) (Key, error) {
	text, err := textfile.Read(path, largestKey)
	if err != nil {
		return Key{}, fmt.Errorf("cannot read the signing key: %w", err)
	}
	raw, err := ssh.ParseRawPrivateKey(bytes.TrimSpace(text))
	if pointer, ok := raw.(*ed25519.PrivateKey); ok {
		raw = *pointer
	}
	if private, ok := raw.(ed25519.PrivateKey); ok {
		private = ed25519.NewKeyFromSeed(private.Seed()) // the file's public half could be another key's
		return Key{chain.SignerOf(private.Public().(ed25519.PublicKey)), private, path}, nil
	}
	var public chain.Signer
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		public, err = fromSSH(locked.PublicKey)
	} else {
		public, err = ParsePublic(string(text))
	}
	if err != nil {
		return Key{}, fmt.Errorf("%s holds no Ed25519 key in OpenSSH's format; make one with record trust id, or with ssh-keygen -t ed25519", path)
	}
	return Key{public, agentKey{public.Key(), path}, path}, nil
}

// ParsePublic reads a public key as record or OpenSSH writes it. Its errors never quote the text, which may
// be a secret.
func ParsePublic(text string) (chain.Signer, error) {
	text = strings.TrimSpace(text)
	if key := chain.Signer(text); key.Key() != nil {
		return key, nil
	}
	if strings.Contains(text, "PRIVATE") {
		return "", errors.New("that is a private key, which its owner should keep secret; give the public key that record trust id prints")
	}
	public, _, _, rest, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil && strings.HasPrefix(text, "record") && strings.Count(text, "+") >= 2 {
		return "", errors.New("that key signs checkpoints, and goes with --trust; give the one that record trust id or record trust list prints, which starts with ed25519")
	}
	if err != nil {
		return "", errors.New("the public key is malformed; give the one that record trust id prints, which starts with ed25519:, or an OpenSSH key, which starts with ssh-ed25519")
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey(rest); err == nil {
		return "", errors.New("there are several public keys; give one")
	}
	return fromSSH(public)
}

func fromSSH(public ssh.PublicKey) (chain.Signer, error) {
	if public.Type() != ssh.KeyAlgoED25519 {
		return "", fmt.Errorf("the key is of the type %s, and only ssh-ed25519 can sign events; make one with ssh-keygen -t ed25519", public.Type())
	}
	return chain.SignerOf(public.(ssh.CryptoPublicKey).CryptoPublicKey().(ed25519.PublicKey)), nil
}
