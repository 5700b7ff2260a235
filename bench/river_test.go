package bench

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/record/record/internal/dev/pgtest"
)

type countJob struct{ Sample int }

func (countJob) Kind() string { return "count" }

// cycleOnRiver has each worker store its result and complete its job in one transaction, as a submit does.
// River keeps no chain, and fetches as often as it can be made to.
func cycleOnRiver(b *testing.B, server *pgtest.Server, n int) time.Duration {
	ctx := b.Context()
	pool, err := pgxpool.New(ctx, fmt.Sprintf("%s&pool_max_conns=%d&pool_min_conns=%[2]d", server.NewDatabase(), workers+4))
	check(b, err)
	defer pool.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	check(b, err)
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	check(b, err)

	done, kinds := make(chan error, n), river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(func(ctx context.Context, job *river.Job[countJob]) error {
		err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "INSERT INTO results VALUES ($1, sha256($2), $2)", job.ID, []byte(kibibyte(job.Args.Sample)))
			if err == nil {
				_, err = river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
			}
			return err
		})
		done <- err
		return err
	}))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: kinds, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		FetchCooldown: river.FetchCooldownMin, FetchPollInterval: river.FetchCooldownMin, Logger: slog.New(slog.DiscardHandler),
	})
	check(b, err)
	jobs := make([]river.InsertManyParams, n)
	for i := range jobs {
		jobs[i].Args = countJob{i}
	}
	_, err = client.InsertManyFast(ctx, jobs)
	check(b, err)
	_, err = pool.Exec(ctx, "CREATE TABLE results (job bigint PRIMARY KEY, sha256 bytea NOT NULL, data bytea NOT NULL); ANALYZE")
	check(b, err)

	check(b, client.Start(ctx))
	defer func() { check(b, client.Stop(ctx)) }()
	return timed(func() {
		for range n {
			check(b, <-done)
		}
	})
}
