// Package faulttest has only tests. They run record as real processes while system calls fail,
// processes are killed, power is lost and clocks jump.
//
// By default they take a sample. RECORD_PROOFS=full runs every case, and -v prints the counts.
package faulttest
