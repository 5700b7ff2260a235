//go:build unix

package folder

import (
	"os"
	"syscall"

	"github.com/record/record/internal/rules"
)

// RefuseRoot keeps root from writing in another user's ledger, where it would leave files that the
// owner can no longer change.
func RefuseRoot(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	if info, err := os.Stat(dir); err == nil && info.Sys().(*syscall.Stat_t).Uid != 0 {
		return rules.Refuse("not-owner", "root may only read the ledger in %s, which belongs to another user; write as its owner, as in: sudo -u '#%d' record …",
			dir, info.Sys().(*syscall.Stat_t).Uid)
	}
	return nil
}
