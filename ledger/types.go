package ledger

import (
	"github.com/record/record/internal/custody/backup"
	"github.com/record/record/internal/custody/collect"
	"github.com/record/record/internal/custody/provenance"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/custody/verify"
	"github.com/record/record/internal/ops/agreements"
	"github.com/record/record/internal/ops/claims"
	"github.com/record/record/internal/ops/contests"
	"github.com/record/record/internal/ops/graph"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/keys"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/missions"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/overview"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/retention"
	"github.com/record/record/internal/ops/scopes"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/ops/upkeep"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/text/apierr"
)

// A List is the part of a list that a request's limit allowed.
type List[T any] = op.List[T]

// The requests, options and replies. Each is declared, with its fields, beside the operation that it serves.
//
//nolint:revive // an alias has the comment of what it stands for
type (
	Collected                = collect.Collected
	GCOptions                = collect.Options
	RetentionPolicy          = retention.Policy
	Usage                    = collect.Usage
	UsageOptions             = collect.UsageOptions
	DoctorCheck              = storage.Check
	AcceptAgreementRequest   = agreements.AcceptAgreementRequest
	Agreement                = agreements.Agreement
	AgreementVersion         = agreements.AgreementVersion
	AmendAgreementRequest    = agreements.AmendAgreementRequest
	Commitment               = agreements.Commitment
	DeclineAgreementRequest  = agreements.DeclineAgreementRequest
	DeliverCommitmentRequest = agreements.DeliverCommitmentRequest
	Delivery                 = agreements.Delivery
	ListAgreementsRequest    = agreements.ListAgreementsRequest
	Plan                     = agreements.Plan
	PlannedCommitment        = agreements.PlannedCommitment
	ProposeAgreementRequest  = agreements.ProposeAgreementRequest

	Class = apierr.Class
	Error = apierr.Error

	Copied      = backup.Copied
	CopyOptions = backup.CopyOptions
	Repaired    = backup.Repaired

	AwaitRequest        = claims.AwaitRequest
	Chance              = claims.Chance
	ClaimRequest        = claims.ClaimRequest
	Grant               = claims.Grant
	ListAttemptsRequest = claims.ListAttemptsRequest
	RenewRequest        = claims.RenewRequest
	ResumeClaimRequest  = claims.ResumeClaimRequest
	RevokeClaimRequest  = claims.RevokeClaimRequest
	SpendRequest        = claims.SpendRequest
	UnclaimRequest      = claims.UnclaimRequest

	ForkRequest        = contests.ForkRequest
	GraftRequest       = contests.GraftRequest
	HandoffRequest     = contests.HandoffRequest
	HoldRequest        = contests.HoldRequest
	ListPagesRequest   = contests.ListPagesRequest
	ListRemarksRequest = contests.ListRemarksRequest
	MergeBasesRequest  = contests.MergeBasesRequest
	MergeRequest       = contests.MergeRequest
	NoteRequest        = contests.NoteRequest
	Page               = contests.Page
	PageResult         = contests.PageResult
	PruneRequest       = contests.PruneRequest
	RemarkRequest      = contests.RemarkRequest
	ResolveRequest     = contests.ResolveRequest
	StopRequest        = contests.StopRequest
	UnholdRequest      = contests.UnholdRequest
	UnvetoRequest      = contests.UnvetoRequest

	Dependent      = graph.Dependent
	ImpactRequest  = graph.ImpactRequest
	LineageRequest = graph.LineageRequest

	TracedColumn   = graph.TracedColumn
	ColumnLineage  = graph.ColumnLineage
	ColumnLink     = graph.ColumnLink
	ColumnName     = graph.ColumnName
	ColumnsRequest = graph.ColumnsRequest
	ImportArtifact = imports.ImportArtifact
	ImportAttempt  = imports.ImportAttempt
	ImportNeed     = imports.ImportNeed
	ImportRef      = imports.ImportRef
	ImportRequest  = imports.ImportRequest
	ImportStep     = imports.ImportStep
	Imported       = imports.Imported

	AddKeyRequest   = keys.AddKeyRequest
	IssuedKey       = keys.IssuedKey
	ListKeysRequest = keys.ListKeysRequest

	AnswerRequest = messages.AnswerRequest
	AskRequest    = messages.AskRequest
	InboxRequest  = messages.InboxRequest
	Message       = messages.Message
	TellRequest   = messages.TellRequest

	Balance             = missions.Balance
	Budget              = missions.Budget
	CommandVerdict      = missions.CommandVerdict
	GatedResult         = missions.GatedResult
	JudgeResultRequest  = missions.JudgeResultRequest
	ListMissionsRequest = missions.ListMissionsRequest
	ListPendingRequest  = missions.ListPendingRequest
	Mission             = missions.Mission
	MissionCounts       = missions.MissionCounts
	MissionNeed         = missions.MissionNeed
	MissionReport       = missions.MissionReport
	PassRate            = missions.PassRate
	Shortfall           = missions.Shortfall
	AmendMissionRequest = missions.AmendMissionRequest
	Amendment           = missions.Amendment
	StartMissionRequest = missions.StartMissionRequest
	Verifier            = missions.Verifier
	Verifiers           = missions.Verifiers

	Backlog             = needs.Backlog
	ListBacklogsRequest = needs.ListBacklogsRequest
	ListNeedsRequest    = needs.ListNeedsRequest
	PostNeedRequest     = needs.PostNeedRequest

	Access            = op.Access
	Event             = op.Event
	File              = op.File
	AwaitEventRequest = op.AwaitEventRequest
	Identity          = op.Identity
	Key               = op.Key
	Operation         = op.Operation
	Options           = op.Options
	Settings          = op.Settings

	Brief          = overview.Brief
	CheckInRequest = overview.CheckInRequest
	CheckedIn      = overview.CheckedIn
	Glance         = overview.Glance
	Hit            = overview.Hit
	LogRequest     = overview.LogRequest
	Presence       = overview.Presence
	SearchRequest  = overview.SearchRequest
	Status         = overview.Status
	LeaseAhead     = overview.LeaseAhead
	WhoRequest     = overview.WhoRequest

	Account       = records.Account
	Amount        = records.Amount
	Artifact      = records.Artifact
	Backoff       = records.Backoff
	Claim         = records.Claim
	Finding       = records.Finding
	Handoff       = records.Handoff
	Hold          = records.Hold
	Need          = records.Need
	PressureTerms = records.PressureTerms
	Remark        = records.Remark
	Review        = records.Review
	Verdict       = records.Verdict

	Citation             = provenance.Citation
	Release              = release.Release
	ReleaseOptions       = release.ReleaseOptions
	ReleaseReport        = release.ReleaseReport
	VerifyReleaseOptions = release.VerifyReleaseOptions

	Omission       = releases.Omission
	ReleaseEvent   = releases.ReleaseEvent
	ReleaseRequest = releases.ReleaseRequest
	ReleasedFile   = releases.ReleasedFile

	AddRequest    = results.AddRequest
	Submission    = results.Submission
	SubmitRequest = results.SubmitRequest

	CheckPathsRequest    = scopes.CheckPathsRequest
	DeclareScopeRequest  = scopes.DeclareScopeRequest
	ListScopesRequest    = scopes.ListScopesRequest
	Overlap              = scopes.Overlap
	PathCheck            = scopes.PathCheck
	ReleaseScopesRequest = scopes.ReleaseScopesRequest
	Scope                = scopes.Scope

	Checkpoint  = signing.Checkpoint
	Proof       = signing.Proof
	SignOptions = signing.SignOptions

	HistoryRequest   = steps.HistoryRequest
	ListPathsRequest = steps.ListPathsRequest
	PastVersion      = steps.PastVersion
	PathHead         = steps.Head
	Step             = steps.Step
	StepFile         = steps.File

	Health = storage.Health

	RedactRequest = upkeep.RedactRequest
	Upgraded      = upkeep.Upgraded
	Redaction     = upkeep.Redaction

	DoctorOptions      = verify.DoctorOptions
	Fault              = verify.Fault
	ProofReport        = verify.ProofReport
	Report             = verify.Report
	VerifyOptions      = verify.VerifyOptions
	VerifyProofOptions = verify.VerifyProofOptions
)

// The classes of an [Error], which say what a caller can do about it.
const (
	BadInput    = apierr.BadInput    // the request is wrong in itself, or names nothing
	Unavailable = apierr.Unavailable // there is nothing to claim, or someone else holds it
	Refused     = apierr.Refused     // a rule is against the request
	Failed      = apierr.Failed      // the surroundings failed: disk, lock wait, a damaged ledger
)

// The rights that an operation takes, each of which includes those before it.
const (
	ReadAccess  = op.ReadAccess
	WriteAccess = op.WriteAccess
	AdminAccess = op.AdminAccess
	// WorkerAccess is a role beside those, which sees only its own work.
	WorkerAccess = op.WorkerAccess
)

// The outcomes of a [DoctorCheck].
const (
	Healthy = storage.Healthy
	Warning = storage.Warning
	Faulty  = storage.Faulty
)

// Human is the addressee that stands for whichever person reads that inbox.
const Human = records.Human
