package ledger_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/record/record/ledger"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	l, err := ledger.Init(ctx, dir, ledger.Settings{}, ledger.Options{Actor: "ana"})
	if err != nil {
		log.Print(err)
		return
	}
	defer l.Close()

	need, _ := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "words in the README"})
	ben := l.As("ben")
	grant, _ := ben.Claim(ctx, ledger.ClaimRequest{Skills: []string{"count"}})
	_, err = l.Claim(ctx, ledger.ClaimRequest{Need: need.ID})
	fmt.Println(need.ID, grant.ID, ledger.Code(err))

	result, _ := ben.Submit(ctx, ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Files: []ledger.File{{Name: "count.txt", Text: "412\n"}}})
	report, _ := l.Verify(ctx, ledger.VerifyOptions{})
	fmt.Println(result.Artifacts[0].ID, result.Status, report.OK)
	// Output:
	// n2 c3 claimed
	// a4 accepted true
}
