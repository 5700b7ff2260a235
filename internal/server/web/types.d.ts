// The parts of the server's replies that the page reads. Times are RFC 3339, and amounts are decimals.

interface List<T> { items: T[]; cut: boolean }
interface Key { actor: string; role: "read" | "write" | "admin"; person?: boolean }

interface Signer { name: string; public_key: string; for?: string; revoked?: boolean }

interface Need {
  signer?: Signer;
  id: string; status: string; kind: string; subject: string; urgency: number; actor: string; posted: string;
  pressure: number; terms: Record<"urgency" | "related" | "depth" | "age", number>;
  parent?: string; after?: string[]; waiting_on?: string[]; owner?: string; mission?: string;
  failures: number; attempts_left: number; not_before?: string; hold?: { actor: string; reason: string; expires: string };
}

interface Claim {
  id: string; status: string; need: string; actor: string; granted: string; renewed?: string; expires: string;
  ended?: string; reason?: string; artifacts?: string[]; charged?: string; cost?: string; reserve?: string;
}

interface Lease { claim: Claim; need: Need }

interface Verdict { verifier: string; pass: boolean; reason?: string }

interface Artifact {
  signer?: Signer;
  id: string; status: string; digest: string; sha256: string; size: number; need: string; name?: string; parents: string[];
  actor: string; time: string; reason?: string; answer?: string; source?: string; vintage?: string; fetched?: string;
  replicates?: string; vetoed: boolean; tainted: boolean; disputed: boolean; contested: boolean; held: boolean; pruned: boolean;
  redacted?: boolean; private?: boolean; unstored?: boolean; path?: string; executable?: boolean; inputs_changed?: boolean; findings?: { text: string; evidence?: string }[];
  verdicts?: Verdict[]; awaits?: string[];
}

interface PastVersion extends Artifact { step?: string; edit_of?: string; subject: string }
/** A file has versions, and a folder has files. */
interface FolderEntry {
  path: string; versions?: number; several?: boolean; newest?: PastVersion; files?: number; more?: boolean; marks?: Record<string, number>;
}
interface StepFile { id: string; path?: string; name?: string; step?: string; marks: string[]; newer?: string }
interface StepPage {
  step: { id: string; status: string; need: string; actor: string; time: string; changed?: string[] };
  subject: string; line?: string; folder?: string; unreadable?: string;
  inputs: StepFile[]; outputs: StepFile[]; totals: Record<"inputs" | "outputs", number>;
}

interface Remark {
  id: string; word: string; status: string; need: string; artifact?: string; actor: string; time: string;
  reason?: string; source?: string; text?: string; link?: string; related?: string[];
  handoff?: Record<"objective" | "verified" | "unresolved" | "next", string>; ended_by?: string; end_reason?: string;
}

interface TaskPage {
  need: Need; owner?: Claim; results: { files: Artifact[]; verdicts: Remark[] }[]; kept: Artifact[]; attempts: Claim[];
  vetoes: Remark[]; handoffs: Remark[]; notes: Remark[]; history: Remark[];
}

interface Message {
  id: string; kind: string; status: string; from: string; to: string; text: string; sent: string; question?: string;
  default?: string; deadline?: string; answer?: string; answered_by?: string; late_answer?: string;
}

interface Amendment { time: string; ceiling?: string; deadline?: string; needs?: string[]; reason?: string }

interface Mission {
  id: string; status: string; name: string; actor: string; started: string; deadline: string; quorum: number; verifiers: { builtin?: string }[];
  budget: Record<"ceiling" | "spent" | "reserved" | "available" | "overrun", string> & { unit?: string };
  counts: Record<"needs" | "fulfilled" | "claimed" | "pending" | "rejected", number>;
}

interface GatedResult { id: string; need: string; subject: string; actor: string; answer?: string; reason?: string; cost?: string; verdicts?: Verdict[] }
interface Shortfall { need: string; status: string; kind: string; subject: string; reason: string }
interface PassRate { verifier: string; passed: number; judged: number; rate: number }
interface MissionReport extends Mission {
  merged: GatedResult[]; rejected: GatedResult[]; vetoed: Shortfall[]; unfinished: Shortfall[]; overruns: Claim[]; pass_rates: PassRate[];
  amendments?: Amendment[];
}

interface Scope {
  id: string; status: string; actor: string; what: string; paths: string[]; not?: string[]; need?: string; declared: string; expires: string;
  supersedes?: string; superseded_by?: string;
  overlaps: { scope: string; actor: string; what: string; files: string[]; example?: string }[];
}

interface Commitment {
  id: string; status: string; owner: string; text: string; depends_on?: string[]; need?: string; delivered_by?: string; commit?: string; evidence?: string;
}
interface AgreementVersion {
  version: number; status: string; author: string; text: string; target_branch: string; on_lease_expiry: string; expires: string;
  declined_by?: string; reason?: string; commitments: Commitment[];
}
interface Agreement extends AgreementVersion { id: string; parties: string[]; awaiting: string[]; in_force?: AgreementVersion }

interface Status {
  id: string; events: number; head: string; needs: Record<string, number>;
  scopes: Scope[]; overlaps: Scope[]; overdue: Claim[]; late: Artifact[]; vetoed: Remark[];
  missions: Mission[]; open: Need[]; parked: Need[]; cut: string[];
}

interface Hit { id: string; kind: string; status: string; need: string; actor: string; time?: string; text: string; marks?: string[] }
interface ChainEvent { seq: number; time: string; actor: string; type: string; body: Record<string, unknown> }

interface AuditReport {
  ok: boolean; events: number; head: string; objects: number; faults: { code: string; message: string }[];
  checked: string[]; unchecked: string[]; warnings: string[];
}
interface AuditRun { depth: "quick" | "full"; by?: string; started: string; took: number; report?: AuditReport; error?: string }
interface Audits { running?: AuditRun; quick?: AuditRun; full?: AuditRun }

/** Mail to people and to the key's actor. The count leaves out questions that stay only for a draft. */
interface Waiting extends List<Message> { count: number }

/** What every view is given. */
interface Context {
  path: string; query: URLSearchParams; key: Key; status: Status; audits: Audits;
  waiting: Waiting;
}

interface View {
  title: string;
  nodes: Child[];
  /** Runs once the nodes are in the document. */
  shown?: () => Promise<void> | void;
}

type Child = Node | string | number | false | null | undefined | Child[];
