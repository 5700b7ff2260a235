package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/text/amount"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const (
	maxReport   = 512 << 10
	submitTries = 4
	retryAfter  = 250 * time.Millisecond
)

// A report is what a command may write to RECORD_REPORT.
type report struct {
	Cost     ledger.Amount    `json:"cost"`
	Findings []ledger.Finding `json:"findings"`
	Needs    []followUp       `json:"needs"`
}

type followUp struct {
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Urgency int    `json:"urgency"`
}

func readReport(path string) (said report, err error) {
	text, err := textfile.Read(path, maxReport)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return report{}, nil
	}
	if err == nil {
		err = apijson.Unmarshal(text, &said)
	}
	if err == nil && said.Cost != "" {
		_, err = amount.Parse(string(said.Cost))
	}
	if err != nil {
		return report{}, err
	}
	return said, nil
}

// postNeeds posts needs that wait for this one, so that no work starts on a result that is unchecked.
func (j *job) postNeeds(ctx context.Context, needs []followUp, result *proc.Result) (failure string) {
	for i, n := range needs {
		_, err := j.ledger.PostNeed(ctx, ledger.PostNeedRequest{
			Kind: n.Kind, Subject: n.Subject, Urgency: n.Urgency, Parent: j.grant.Need, After: []string{j.grant.Need}, Token: j.grant.Token,
		})
		if err != nil {
			return because(result, fmt.Sprintf("need %d of the command's report could not be posted", i+1), err)
		}
	}
	return ""
}

func (j *job) submission(result proc.Result, failure string, said report, k ledger.Claim) ledger.SubmitRequest {
	req := ledger.SubmitRequest{Failed: failure, Cost: said.Cost, Findings: said.Findings}
	stdout := ledger.File{Name: stdoutFile, Path: j.path(stdoutFile)}
	if failure == "" {
		req.Files = []ledger.File{stdout}
		req.Cost = cmp.Or(req.Cost, ledger.Amount(amount.Max(amount.Amount(k.Spent), amount.Amount(k.Cost))))
		return req
	}
	if info, err := os.Stat(stdout.Path); err == nil && info.Size() > 0 {
		req.Files = append(req.Files, stdout)
	}
	if len(result.Stderr) > 0 {
		req.Files = append(req.Files, ledger.File{Name: printed.Stderr, Text: string(result.Stderr)})
	}
	return req
}

// submit hands in the result or the failure, or else gives the claim back.
func (j *job) submit(ctx, live context.Context, req ledger.SubmitRequest) (Outcome, error) {
	req.Need, req.Token, req.Private = j.grant.Need, j.grant.Token, j.Private
	outcome, err := j.persist(ctx, live, req)
	if err != nil {
		j.salvage(ctx, req)
	}
	return outcome, err
}

// persist submits again after a hold, and after a failure of the surroundings. It keeps the need from others
// no longer than a worker that had died would.
func (j *job) persist(ctx, live context.Context, req ledger.SubmitRequest) (Outcome, error) {
	for tries, began := 1, time.Now(); ; {
		s, err := j.ledger.Submit(ctx, req)
		refusal, _ := errors.AsType[*ledger.Error](err)
		switch {
		case s.Status == "held" && j.awaitUnhold(live):
			began = time.Now()
			continue
		case s.Status != "":
			outcome := j.outcome(s.Status, req.Failed)
			for _, a := range s.Artifacts {
				outcome.Artifacts = append(outcome.Artifacts, a.ID)
			}
			return outcome, nil
		case refusal == nil || refusal.Code == "over-quota": // the key's fault, and not the need's
			return j.outcome("", ""), err
		case tries >= submitTries && (refusal.Class != ledger.Failed || live.Err() != nil || time.Since(began) >= j.Claim.Lease):
			return j.outcome("", ""), err
		case refusal.Class == ledger.Failed:
			time.Sleep(retryAfter << min(tries, submitTries-1))
		default:
			// Leave out what may have been refused, the findings first, and keep the attempt on record.
			if req.Findings == nil {
				req.Files = nil
			}
			req.Findings, req.Failed = nil, cmp.Or(req.Failed, "the ledger refused the command's result: "+err.Error())
		}
		tries++
	}
}

func (j *job) awaitUnhold(live context.Context) bool {
	for {
		select {
		case <-live.Done():
			return false
		case <-time.After(retryAfter):
		}
		if n, err := j.ledger.GetNeed(live, j.grant.Need); err == nil && n.Hold == nil {
			return true
		}
	}
}
