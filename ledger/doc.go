// Package ledger is the Go API of record: open a ledger, post needs, claim them, submit results,
// and verify it all.
//
// Any number of goroutines and processes may use one ledger at once. A write has reached the disk
// when its method returns. Every method's error is an [*Error].
//
// Ids are a letter and the seq of the event that made the thing: n12 is a need, c13 a claim and
// a14 an artifact. Where a method takes a reference to an artifact, that is its id, or its BLAKE3
// digest or at least the first eight hex digits of that.
//
// # Where to start
//
//   - Opening: [Open], [Init], [Find], [Ledger.As], [Ledger.Once].
//   - Work: [Ledger.PostNeed], [Ledger.Claim], [Ledger.Renew], [Ledger.Submit], or all in one with
//     [Ledger.Add].
//   - Reading: [Ledger.Status], [Ledger.Search], [Ledger.OpenContent], [Ledger.Lineage],
//     [Ledger.Impact], and the methods whose names start with Get or List.
//   - Audits: [Ledger.Verify], [Ledger.Checkpoint], [Ledger.Prove], [Ledger.Doctor].
//   - Custody: [Ledger.Release], [Ledger.Copy], [Ledger.Repair], [Ledger.Redact], [Ledger.Import].
//   - Contested results: [Ledger.Confirm], [Ledger.Veto], [Ledger.Hold], [Ledger.Resolve], [Ledger.Merge].
//   - Missions: [Ledger.StartMission], [Ledger.Spend], [Ledger.JudgeResult], [Ledger.ReportMission].
//   - Agents: [Ledger.DeclareScope], [Ledger.ProposeAgreement], [Ledger.Ask], [Ledger.Inbox].
//   - Front ends that serve others: [Operations], [Ledger.Call].
//
// A Request is what an operation takes, and has the same JSON over HTTP and MCP. Options are for
// what runs in the caller's process. In both, an optional field may be left zero.
package ledger
