package op_test

import (
	"context"
	"sync"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
)

func TestOneKeyCannotTakeEveryLongRead(t *testing.T) {
	l := (*op.Handle)(ledgertest.New(t).Ledger)
	holder := func(name string) *op.Handle {
		return l.SignedIn(op.Key{ID: name, Actor: name, Role: op.ReadAccess}, "")
	}
	began := make(chan string, 9)
	long := op.Def[struct{}, struct{}]{Name: "long", Access: op.ReadAccess, Slow: true, Read: func(r op.Reading, _ struct{}) (struct{}, error) {
		began <- r.Handle.Actor()
		<-r.Ctx.Done()
		return struct{}{}, nil
	}}
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	read := func(name string) { readers.Go(func() { _, _ = long.Call(ctx, holder(name), struct{}{}) }) }
	for range 8 {
		read("ben")
	}
	for range 3 {
		<-began
	}
	read("cy")
	if name := <-began; name != "cy" {
		t.Errorf("the last slot went to %s", name)
	}
}
