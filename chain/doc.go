// Package chain is the ledger's only truth: events, and the hashes that link them.
//
// An event is one line of JSON that ends in LF and has at most [MaxLine] bytes:
//
//	{"hash":"<64 hex>","seq":14,"prev":"<64 hex>","time":"2026-12-25T10:00:00.000Z","actor":"ana","type":"need.posted","body":{…}}
//
// The first three members stand in that order, with no spaces. hash is the BLAKE3 of everything
// from the 76th byte, the quote that opens "seq", through the LF. seq counts from 1, and prev is
// the hash of the event before, or zeros. A line is hashed as it was written and is never encoded
// again.
//
// A change is one or more events that are stored together or not at all. Each but its last has
// "more":true. The first may have "request":{"id":…,"digest":…}, which makes a retry safe.
//
// In a signed ledger each event names a [Signer], and the last of each change ends with "sig". That is
// Ed25519 over "record event v1", LF, the ledger's id, LF, and the line from its 76th byte up to the comma
// before "sig". Those bytes include prev, so one signature covers the change and its place, and hash covers
// the signature. [SignLine] makes one, and [CheckSignature] checks it.
//
// [FormatLine] writes a line. [CheckLine] checks its hash, and [ParseLine] reads the rest. What
// the types and bodies mean is the business of package ledger.
//
// Hashes alone do not show that a chain's tail was cut off, or that all of it was written anew. A
// signed [Checkpoint] that is kept elsewhere does, and a [Proof] ties one event to a checkpoint.
package chain
