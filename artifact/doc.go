// Package artifact holds results: raw bytes, the digests that address them, and the record that
// ties them to the work they came from.
//
// Bytes are never normalised. They are addressed by their BLAKE3 [Digest], and their SHA-256 and
// size are noted beside it in a [Content]. Equal bytes are stored once, and may have any number of
// records. A [Record] is invalid without a need, a claim and the hash of that claim's token.
package artifact
