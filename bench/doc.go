// Package bench measures record beside its peers, both in one run and on the same work. It is a
// module of its own, so that the peers are no dependency of record. Run it with make bench.
package bench
