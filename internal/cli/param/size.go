package param

import (
	"errors"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// Size is a flag for a number of bytes above zero.
func Size(n *int64) pflag.Value { return sizeValue{n} }

type sizeValue struct{ n *int64 }

func (sizeValue) Type() string { return "size" }
func (v sizeValue) String() string {
	if *v.n == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*v.n))
}

func (v sizeValue) Set(text string) error {
	size, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil || size == 0 || size > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("give a size above zero, such as 500MB or 1.5GiB")
	}
	*v.n = int64(size)
	return nil
}
