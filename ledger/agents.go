package ledger

import (
	"context"

	"github.com/record/record/internal/ops/agreements"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/scopes"
)

// GetAgreement returns an agreement.
func (l *Ledger) GetAgreement(ctx context.Context, id string) (Agreement, error) {
	return agreements.GetAgreement.Call(ctx, l.handle(), op.ID{ID: id})
}

// ListAgreements lists agreements, newest first.
func (l *Ledger) ListAgreements(ctx context.Context, req ListAgreementsRequest) (List[Agreement], error) {
	return agreements.ListAgreements.Call(ctx, l.handle(), req)
}

// AcceptAgreement accepts the newest version; doing so again changes nothing. With the last acceptance the
// commitments become needs that are reserved for their owners.
func (l *Ledger) AcceptAgreement(ctx context.Context, req AcceptAgreementRequest) (Agreement, error) {
	return agreements.AcceptAgreement.Call(ctx, l.handle(), req)
}

// DeclineAgreement ends the version on offer. Any party can still amend.
func (l *Ledger) DeclineAgreement(ctx context.Context, req DeclineAgreementRequest) (Agreement, error) {
	return agreements.DeclineAgreement.Call(ctx, l.handle(), req)
}

// ProposeAgreement makes an agreement, and tells the other parties. It binds once all have accepted.
func (l *Ledger) ProposeAgreement(ctx context.Context, req ProposeAgreementRequest) (Agreement, error) {
	return agreements.ProposeAgreement.Call(ctx, l.handle(), req)
}

// AmendAgreement makes a new version, which nobody has accepted. One that is in force stays so meanwhile.
func (l *Ledger) AmendAgreement(ctx context.Context, req AmendAgreementRequest) (Agreement, error) {
	return agreements.AmendAgreement.Call(ctx, l.handle(), req)
}

// GetCommitment returns a commitment by its need's id, as g9/name, or by its name if that is enough.
func (l *Ledger) GetCommitment(ctx context.Context, ref string) (Commitment, error) {
	return agreements.GetCommitment.Call(ctx, l.handle(), op.ID{ID: ref})
}

// DeliverCommitment claims a commitment's need and submits the commit as its result, in one change. A claim
// that the actor has on it already is resumed. Delivering the same commit again changes nothing.
func (l *Ledger) DeliverCommitment(ctx context.Context, req DeliverCommitmentRequest) (Delivery, error) {
	return agreements.DeliverCommitment.Call(ctx, l.handle(), req)
}

// GetMessage returns a question or another message.
func (l *Ledger) GetMessage(ctx context.Context, id string) (Message, error) {
	return messages.GetMessage.Call(ctx, l.handle(), op.ID{ID: id})
}

// Inbox lists unread mail, oldest first, and then the other questions that await an answer. It
// marks nothing as read: pass what you have taken in to [Ledger.CheckIn], so that mail is not lost
// with a reply.
func (l *Ledger) Inbox(ctx context.Context, req InboxRequest) (List[Message], error) {
	return messages.Inbox.Call(ctx, l.handle(), req)
}

// Tell sends a message to a known actor, or to [Human].
func (l *Ledger) Tell(ctx context.Context, req TellRequest) (Message, error) {
	return messages.Tell.Call(ctx, l.handle(), req)
}

// Ask puts a question, and returns at once. The answer, or word of the default, comes as mail.
func (l *Ledger) Ask(ctx context.Context, req AskRequest) (Message, error) {
	return messages.Ask.Call(ctx, l.handle(), req)
}

// Answer answers a question, and returns it. After the default has come to stand the answer is kept
// and passed on all the same, beside an error with the code "defaulted".
func (l *Ledger) Answer(ctx context.Context, req AnswerRequest) (Message, error) {
	return messages.Answer.Call(ctx, l.handle(), req)
}

// GetScope returns a scope.
func (l *Ledger) GetScope(ctx context.Context, id string) (Scope, error) {
	return scopes.GetScope.Call(ctx, l.handle(), op.ID{ID: id})
}

// ListScopes lists scopes, oldest first.
func (l *Ledger) ListScopes(ctx context.Context, req ListScopesRequest) (List[Scope], error) {
	return scopes.ListScopes.Call(ctx, l.handle(), req)
}

// CheckPaths says whose scopes some files are in.
func (l *Ledger) CheckPaths(ctx context.Context, req CheckPathsRequest) ([]PathCheck, error) {
	return scopes.CheckPaths.Call(ctx, l.handle(), req)
}

// DeclareScope declares a scope. Overlap refuses nothing: the reply lists it, and the other actors
// get mail.
func (l *Ledger) DeclareScope(ctx context.Context, req DeclareScopeRequest) (Scope, error) {
	return scopes.DeclareScope.Call(ctx, l.handle(), req)
}

// ReleaseScopes gives up scopes of the actor's own.
func (l *Ledger) ReleaseScopes(ctx context.Context, req ReleaseScopesRequest) ([]Scope, error) {
	return scopes.ReleaseScopes.Call(ctx, l.handle(), req)
}
