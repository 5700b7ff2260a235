package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/record/record/internal/text/address"
)

const (
	defaultSchema  = "record"
	defaultStall   = 15 * time.Second
	connectTimeout = 10 * time.Second
	longestWait    = 24 * time.Hour // PostgreSQL counts its time limits in 31 bits of milliseconds
	longestName    = 63
)

// config is what a ledger's URL says.
type config struct {
	pool   *pgxpool.Config
	schema string
	stall  time.Duration // how long a holder of the turn may be silent
}

func parseConfig(url string) (config, error) {
	pool, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message may quote any part of what it is given.
		if _, err = pgxpool.ParseConfig(address.Public(url)); err == nil {
			err = errors.New("the password or a parameter is malformed; write % as %25, & as %26 and a space as %20")
		}
		return config{}, err
	}
	conn := &pool.ConnConfig.Config
	take := func(key, otherwise string) string {
		defer delete(conn.RuntimeParams, key)
		return cmp.Or(conn.RuntimeParams[key], otherwise)
	}
	// SQL folds the case of a name that is typed without quotes.
	c := config{pool: pool, schema: strings.ToLower(take("schema", defaultSchema))}
	if len(c.schema) > longestName || strings.HasPrefix(c.schema, "pg_") || strings.Trim(c.schema, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return c, fmt.Errorf("the schema's name must be at most %d letters, digits, _ and -, and not start with pg_", longestName)
	}
	if c.stall, err = time.ParseDuration(take("stall_timeout", defaultStall.String())); err != nil || c.stall < time.Millisecond || c.stall > longestWait {
		return c, errors.New("stall_timeout must be a time from 1ms to 24h, such as 15s")
	}

	conn.RuntimeParams["application_name"] = take("application_name", take("fallback_application_name", "record"))
	if err := meetLibpq(conn, take); err != nil {
		return c, err
	}
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.OnNotice = noteWarning
	for _, other := range conn.Fallbacks {
		if conn.ValidateConnect == nil && (other.Host != conn.Host || other.Port != conn.Port) {
			conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
		}
	}
	// Reads and uploads go on while one connection waits for the turn.
	pool.MaxConns = max(pool.MaxConns, 2)
	// A request that meets a dead connection is sent again, so a ping would only add a round trip.
	pool.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	return c, nil
}
