package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// unmet has the parameters of libpq that pgx lacks, each with the values that ask for nothing. pgx would
// send them to the server as settings.
var unmet = map[string][]string{
	"gssencmode": {"disable", "prefer"}, "gsslib": nil, "gssdelegation": {"0"}, "sslcompression": {"0"}, "load_balance_hosts": {"disable"},
	"sslcrl": nil, "sslcrldir": nil, "requirepeer": nil, "requiressl": {"0"}, "ssl_min_protocol_version": {"TLSv1", "TLSv1.1", "TLSv1.2"},
	"ssl_max_protocol_version": {"TLSv1.3"}, "tcp_user_timeout": {"0"},
}

// meetLibpq acts on the parameters that libpq has and pgx has not. take removes one from those for the server.
func meetLibpq(conn *pgconn.Config, take func(key, otherwise string) string) error {
	for name, harmless := range unmet {
		if value := take(name, ""); value != "" && !slices.Contains(harmless, value) {
			return fmt.Errorf("record cannot do what libpq's parameter %s asks for; leave it out", name)
		}
	}
	var numbers [4]int
	for i, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		var err error
		if numbers[i], err = strconv.Atoi(take(name, []string{"1", "0"}[min(i, 1)])); err != nil || numbers[i] < 0 {
			return fmt.Errorf("%s must be a whole number", name)
		}
	}
	dialer := &net.Dialer{KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable: numbers[0] != 0, Idle: time.Duration(numbers[1]) * time.Second, Interval: time.Duration(numbers[2]) * time.Second, Count: numbers[3],
	}}
	conn.DialFunc = dialer.DialContext
	return useAddresses(conn, take("hostaddr", ""))
}

// useAddresses has each host's name stand only in its certificate, and not be looked up.
func useAddresses(conn *pgconn.Config, list string) error {
	if list == "" {
		return nil
	}
	hosts := []string{conn.Host}
	for _, other := range conn.Fallbacks {
		hosts = append(hosts, other.Host)
	}
	hosts, addresses := slices.Compact(hosts), strings.Split(list, ",")
	if network, _ := pgconn.NetworkAddress(conn.Host, conn.Port); network != "tcp" || len(hosts) != len(addresses) {
		return errors.New("hostaddr needs one host in the URL for each of its addresses")
	}
	conn.LookupFunc = func(_ context.Context, host string) ([]string, error) {
		return []string{addresses[max(slices.Index(hosts, host), 0)]}, nil
	}
	return nil
}
