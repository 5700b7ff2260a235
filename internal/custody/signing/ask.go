package signing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	witnessWait   = 5 * time.Second // for each request
	largestAnswer = 64 << 10
	mostTries     = 4 // others may move the witness on meanwhile
)

// A checkpoint goes only to the URL that the user gave.
var witnessClient = &http.Client{
	Timeout:       witnessWait,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

var (
	errFork       = errors.New("it has cosigned other events for this ledger")
	errNotAllowed = errors.New("it does not know this ledger, or this key")
)

// A seenMore is the size of the witness's latest checkpoint, where that is past the one offered.
type seenMore uint64

func (s seenMore) Error() string { return fmt.Sprintf("it has cosigned %d events", uint64(s)) }

// ask speaks C2SP tlog-witness, and returns the signature lines. It keeps no note of what a witness knows:
// the witness says so in its first answer.
func ask(ctx context.Context, prefix string, signed []byte, size uint64, prove func(older uint64) (tlog.TreeProof, error)) ([]byte, error) {
	var older uint64
	for range mostTries {
		proof, err := prove(older)
		if err != nil {
			return nil, err
		}
		request := fmt.Appendf(nil, "old %d\n", older)
		for _, hash := range proof {
			request = fmt.Appendf(request, "%s\n", hash)
		}
		status, answer, err := post(ctx, prefix+"/add-checkpoint", fmt.Appendf(request, "\n%s", signed))
		if err != nil {
			return nil, err
		}
		known, notSize := strconv.ParseUint(strings.TrimSpace(string(answer)), 10, 63)
		switch {
		case status == http.StatusOK:
			return answer, nil
		case status == http.StatusForbidden, status == http.StatusNotFound:
			return nil, errNotAllowed
		case status == http.StatusUnprocessableEntity, status == http.StatusConflict && older == size && (notSize != nil || known == size):
			return nil, errFork
		case status != http.StatusConflict || notSize != nil:
			return nil, fmt.Errorf("it answered %d %s", status, http.StatusText(status))
		case known > size:
			return nil, seenMore(known)
		}
		older = known
	}
	return nil, errors.New("others kept sending it checkpoints first")
}

func post(ctx context.Context, to string, body []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	response, err := witnessClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, fmt.Errorf("it cannot be reached: %w", failure.Err)
	} else if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	return response.StatusCode, answer, err
}
