package op

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/internal/text/apierr"
)

// A signatory holds the user's signing keys for one open ledger, and the root that the user knows it by.
type signatory struct {
	*shared
	location string
	endorsed sync.Map // the endorsements of API keys whose signatures hold

	mu     sync.Mutex
	keys   []signkey.Key
	memory signkey.RootMemory
	root   chain.Signer
	read   bool // the memory has been
	warned bool
}

// NamedSigningKey returns the file that the options or the environment name in place of the user's own keys.
func (o Options) NamedSigningKey() string {
	return cmp.Or(o.SigningKey, os.Getenv("RECORD_SIGNING_KEY"))
}

func (o Options) signingKeyFiles() []string {
	if named := o.NamedSigningKey(); named != "" {
		return []string{named}
	}
	return signkey.Paths()
}

// OwnSigningKey returns the key that the options name, or else the user's preferred one. It makes the key if
// its file does not exist.
func OwnSigningKey(o Options) (key signkey.Key, made bool, err error) {
	path := o.NamedSigningKey()
	if files := signkey.Paths(); path == "" && len(files) > 0 {
		path = files[0] // one that the user chose is never made again
	} else {
		if path == "" {
			if path, err = signkey.OwnPath(); err != nil {
				return key, false, apierr.Invalid("a signing key needs a private folder (set RECORD_CONFIG): %v", err)
			}
		}
		if made, err = signkey.Make(path); err != nil {
			return key, false, AsError(err)
		}
	}
	if key, err = signkey.Load(path); err != nil {
		return key, false, apierr.Invalid("%v", err)
	}
	return key, made, nil
}

// RefuseKeyInside refuses a private key that lies in the ledger's own folder.
func RefuseKeyInside(location, path string) error {
	if folder.Within(location, path) {
		return rules.Invalid("the private key %s would be inside the ledger, where whoever can rewrite the chain could sign it; keep it elsewhere", path)
	}
	return nil
}

// Key implements [engine.Signatory]. It reads the files again until one has a key in force, so a program
// that keeps running picks up a new key.
func (s *signatory) Key(v *rules.View) (engine.Key, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key, ok := inForce(v, s.keys); ok {
		return key, nil
	}
	var fault error
	s.keys = nil
	for _, path := range s.options.signingKeyFiles() {
		key, err := signkey.Load(path)
		if err = cmp.Or(err, RefuseKeyInside(s.location, path)); err == nil {
			s.keys = append(s.keys, key)
		}
		fault = cmp.Or(fault, err)
	}
	switch key, ok := inForce(v, s.keys); {
	case ok:
		return key, nil
	case fault != nil:
		return key, rules.Refuse(trust.Unsigned, "this ledger is signed, and your key is of no use: %v", fault)
	case len(s.keys) == 0:
		return key, rules.Refuse(trust.Unsigned, "this ledger is signed, and you have no signing key; make one with record trust id, and ask an admin to grant it")
	}
	return engine.Key{Public: s.keys[0].Public, Private: s.keys[0].Private}, nil // for the rules to refuse
}

func inForce(v *rules.View, keys []signkey.Key) (engine.Key, bool) {
	for _, key := range keys {
		if g, _ := trust.GrantOf(v, key.Public); g.InForce() {
			return engine.Key{Public: key.Public, Private: key.Private}, true
		}
	}
	return engine.Key{}, false
}

// CheckRoot implements [engine.Signatory]. It remembers the first root that it is shown.
func (s *signatory) CheckRoot(v *rules.View) error {
	if rules.Head(v.State).Seq == 0 || s.traits.ReadOnly != nil {
		return nil
	}
	root, _ := trust.RootOf(v)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.read || root.Key != s.root {
		s.memory = signkey.RootMemoryOf(s.location)
		s.root, s.read = s.memory.Recall(), true
	}
	if s.root == "" && root.Key != "" {
		s.root = root.Key
		s.memory.Remember(root.Key)
	}
	if s.root != root.Key {
		return rules.Refuse("root-changed", "%s", s.memory.Changed(s.root, root.Key))
	}
	return nil
}

// watchRoot is CheckRoot for a read, which goes on.
func (s *signatory) watchRoot(v *rules.View) {
	err := s.CheckRoot(v)
	if err == nil {
		return
	}
	s.mu.Lock()
	first := !s.warned
	s.warned = true
	s.mu.Unlock()
	if first {
		s.options.Notify(err.Error())
	}
}

// defaultActor lets the key of a user who named no actor decide in place of the login name.
func (s *signatory) defaultActor() string {
	name := s.options.Actor
	if len(s.options.signingKeyFiles()) == 0 {
		return name
	}
	// Whatever fails here fails the operation too, with a better message.
	_ = s.engine.Read(context.Background(), func(v *rules.View) error {
		if _, signed := trust.RootOf(v); !signed {
			return nil
		}
		key, err := s.Key(v)
		if g, granted := trust.GrantOf(v, key.Public); granted && !rules.Within(name, g.Name) {
			name = inWorktree(g.Name, s.options.Dir)
		}
		return err
	})
	return name
}

// SigningKey returns the key that this handle signs with in a signed ledger.
func (l *Handle) SigningKey(v *rules.View) (engine.Key, error) { return l.signatory.Key(v) }

// Person returns the handle's actor, less the worktree that a default actor ends with.
func (l *Handle) Person() string {
	if name := l.Actor(); !l.options.unnamed || name != l.options.Actor {
		return name
	}
	login, _, _ := strings.Cut(l.options.Actor, "/")
	return login
}
