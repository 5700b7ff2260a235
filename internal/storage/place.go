package storage

import (
	"context"
	"iter"
	"time"

	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage/keyring"
)

// A Place is where a ledger is kept: a folder, a database or a server. What it cannot do it refuses.
type Place interface {
	Log
	Store
	keyring.Store
	Traits() Traits
	// Bucket returns what SetBucket was given, or "" if the place keeps its objects itself.
	Bucket(ctx context.Context) (string, error)
	// SetBucket notes, in a place that has no events yet, where its objects are kept.
	SetBucket(ctx context.Context, note string) error
	// Restore replaces the stored events with the whole chain that mended yields during the writers'
	// turn. It returns where it kept what it replaced.
	Restore(ctx context.Context, mended func(Tip) iter.Seq2[[]byte, error]) (kept []string, err error)
	// AcceptLoss makes the place forget that it ever had events which it now lacks. It returns the last of
	// them, or 0.
	AcceptLoss(ctx context.Context) (reached uint64, err error)
	// Check looks at what the ledger depends on there, and waits at most wait for a lock.
	Check(ctx context.Context, wait time.Duration) []Check
	// Watch calls grown once it is ready, and then soon after any process adds to the log, until ctx
	// ends. It may call it in vain, and after a failure it may miss a change.
	Watch(ctx context.Context, grown func())
	Close() error
}

// Traits are the ways in which places differ.
type Traits struct {
	// Address may hold a password, so it is never to be shown or stored.
	Address string
	// IndexDir is where this machine keeps its index, or "".
	IndexDir string
	// LastHeadFile is where this machine notes its last write, if the place has a folder for it outside the ledger.
	LastHeadFile string
	// Served says that the operations run at the other end.
	Served bool
	// Rewritable says that stored events can be replaced, and not only added to.
	Rewritable bool
	// UpgradesOnWrite says that a write may raise the format, since no other host shares the ledger.
	UpgradesOnWrite bool
	// Published says that reading should add no file, as where nothing was ever written.
	Published bool
	// ReadOnly, if set, is the answer to every write.
	ReadOnly error
	// Recall is set if the place holds only an excerpt of its chain. It fills a state in place of a replay.
	Recall func(*state.State)
	// Commands holds what a release publishes of each step's command, by the id of the command's artifact.
	Commands map[string][]byte
}

// A Health says how one check came out.
type Health string

// The outcomes of a check.
const (
	Healthy Health = "ok"
	Warning Health = "warning" // the ledger works, but somebody should look
	Faulty  Health = "fault"
)

// A Check is one thing that was looked at.
type Check struct {
	Name    string `json:"name"`
	Status  Health `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitzero"`
}

// Says returns a check with a message and a fix.
func (h Health) Says(name, message, fix string) Check { return Check{name, h, message, fix} }

// Outcome returns a check that passed, or a warning.
func Outcome(name string, ok bool, good, bad, fix string) Check {
	if ok {
		return Healthy.Says(name, good, "")
	}
	return Warning.Says(name, bad, fix)
}
