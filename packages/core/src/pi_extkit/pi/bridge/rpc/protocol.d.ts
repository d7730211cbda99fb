// Generated from the Python models by `nox -s generate`. Do not edit.
export type Protocol = 3;
export type Effect = Send | Submit | Nudge | Tell | Run | ShareShell | Detach | ChangeJob | Interrupt | AddContext | SetPins | SetNote | SetLabels | NewSession | Progress | Notify | ReturnText | AppendEntry | Remember | View | ChangeDraft;
export type Query = IsBusy | Delivered | WaitingLabels | ToolInput | Replies | GetModel | SetModel | KindOf | Expand | ShellJobs | JobOutput | Draft;
export type Dialog = Select | Edit;
export type ToBridge = Status | Effects | Question | Result;
export type Call = Start | End | Branch | Event | Key | Command | RunTool;
export type ToWorker = Request | Cancel | Answer;
export interface Events {
  session_start: SessionStart;
  session_end: SessionEnd;
  branch_change: BranchChange;
  agent_start: AgentStart;
  boundary: Boundary;
  user_message: UserMessage;
  labelled_message: LabelledMessage;
  idle: Idle;
  receipt: Receipt;
  shell_command: ShellCommand;
  shell_failed: ShellFailed;
  shell_finished: ShellFinished;
  jobs_changed: JobsChanged;
  completing: Completing;
  user_command: UserCommand;
  user_input: UserInput;
  tool_call: ToolCall;
  tool_run: ToolRun;
}
export interface CallAnswers {
  start: null;
  end: null;
  branch: null;
  event: Verdict;
  key: boolean;
  command: null;
  tool: ToolResult;
}
export interface QueryAnswers {
  busy: boolean;
  delivered: Array<string>;
  waiting_labels: Array<string>;
  input: Record<string, unknown> | null;
  replies: Array<PastReply>;
  model: Model | null;
  set_model: string | null;
  kind: "message" | "template" | "command" | "shell";
  expand: string;
  jobs: Array<ShellJob>;
  job_output: string;
  draft: string | null;
}
export interface DialogAnswers {
  select: number | null;
  edit: string | null;
}
export interface Image {
  data: string;
  mime_type: string;
}
export interface Frame {
  tag: string;
  note: string;
}
export interface Send {
  op: "send";
  text: string;
  ids: Array<string>;
  images: Array<Image>;
  frame: Frame | null;
  labels: Array<string>;
}
export interface Submit {
  op: "submit";
  text: string;
}
export interface Nudge {
  op: "nudge";
  kind: string;
  text: string;
  label: string;
}
export interface Tell {
  op: "tell";
  kind: string;
  text: string;
  label: string;
  turn: boolean;
}
export interface Run {
  op: "run";
  line: string;
  id: string;
}
export interface ShareShell {
  op: "share_shell";
  at_once: boolean;
}
export interface Detach {
  op: "detach";
  id: number;
  note: string;
  limit: number;
}
export interface ChangeJob {
  op: "job";
  id: number;
  action: "stop" | "acknowledge";
}
export interface Interrupt {
  op: "interrupt";
  marker: string;
}
export interface AddContext {
  op: "context";
  kind: string;
  text: string;
}
export interface Pin {
  kind: string;
  text: string;
  quote: string | null;
  with_notes: boolean;
}
export interface SetPins {
  op: "pins";
  pins: Array<Pin>;
}
export interface SetNote {
  op: "note";
  text: string | null;
  closing: string | null;
}
export interface SetLabels {
  op: "labels";
  labels: Array<string>;
}
export interface NewSession {
  op: "new_session";
  prompt: string;
  entries: Record<string, unknown>;
}
export interface Progress {
  op: "progress";
  text: string;
}
export interface Notify {
  op: "notify";
  text: string;
  level: "info" | "warning" | "error";
}
export interface ReturnText {
  op: "return_text";
  text: string;
}
export interface AppendEntry {
  op: "entry";
  kind: string;
  data: unknown;
}
export interface Remember {
  op: "remember";
  state: unknown;
  field: string | null;
  unsent: string;
  labels: Array<string>;
}
export interface Trigger {
  trigger: string;
  text: Array<string> | null;
  busy: boolean | null;
  in_autocomplete: boolean;
  last: boolean;
  beginning: Array<string> | null;
  in_shell: boolean;
}
export interface Hint {
  triggers: Array<string>;
  label: string;
}
export interface Row {
  text: string;
  hints: Array<Hint>;
  dim: boolean;
  shell_seconds: number | null;
}
export interface Badge {
  cells: string;
  fallback: string;
}
export interface View {
  op: "view";
  listen: Array<string>;
  bindings: Array<Trigger>;
  rows: Array<Row>;
  badges: Array<Badge>;
  inherited: Array<string>;
}
export interface ChangeDraft {
  op: "draft";
  text: string | null;
  history: Array<string>;
}
export interface IsBusy {
  op: "busy";
}
export interface Delivered {
  op: "delivered";
  ids: Array<string>;
}
export interface WaitingLabels {
  op: "waiting_labels";
}
export interface ToolInput {
  op: "input";
  id: string;
}
export interface Replies {
  op: "replies";
  kinds: Array<string>;
  skip: number;
  count: number;
}
export interface GetModel {
  op: "model";
}
export interface Model {
  id: string;
  thinking: string | null;
}
export interface SetModel {
  op: "set_model";
  model: Model;
}
export interface KindOf {
  op: "kind";
  text: string;
}
export interface Expand {
  op: "expand";
  text: string;
}
export interface ShellJobs {
  op: "jobs";
}
export interface JobOutput {
  op: "job_output";
  id: number;
  lines: number;
  characters: number;
}
export interface Draft {
  op: "draft";
}
export interface Select {
  op: "select";
  title: string;
  options: Array<string>;
  insist: boolean;
}
export interface Edit {
  op: "edit";
  title: string;
  text: string;
}
export interface Status {
  type: "status";
  id: number;
  stage: "queued" | "began";
  task: boolean;
}
export interface Effects {
  type: "effects";
  extension: string;
  call: number | null;
  effects: Array<Send | Submit | Nudge | Tell | Run | ShareShell | Detach | ChangeJob | Interrupt | AddContext | SetPins | SetNote | SetLabels | NewSession | Progress | Notify | ReturnText | AppendEntry | Remember | View | ChangeDraft>;
}
export interface Question {
  type: "question";
  id: number;
  extension: string;
  call: number | null;
  question: IsBusy | Delivered | WaitingLabels | ToolInput | Replies | GetModel | SetModel | KindOf | Expand | ShellJobs | JobOutput | Draft | Select | Edit;
}
export interface Result {
  type: "result";
  id: number;
  outcome: "done" | "cancelled" | "failed";
  answer: unknown;
  effects: Array<Send | Submit | Nudge | Tell | Run | ShareShell | Detach | ChangeJob | Interrupt | AddContext | SetPins | SetNote | SetLabels | NewSession | Progress | Notify | ReturnText | AppendEntry | Remember | View | ChangeDraft>;
}
export interface SessionStart {
  reason: "startup" | "reload" | "new" | "resume" | "fork" | "restart";
}
export interface Session {
  cwd: string;
  interactive?: boolean;
  can_ask?: boolean;
  flags?: Array<string>;
  host_paths?: Array<string>;
  shell?: string | null;
  shell_prefix?: string;
  data_folder?: string | null;
}
export interface Start {
  op: "start";
  event: SessionStart;
  target: string;
  session: Session;
  settings?: unknown;
  entries: Record<string, Array<unknown>>;
  memory?: unknown;
  session_file: string | null;
  private_file: string | null;
}
export interface End {
  op: "end";
}
export interface Branch {
  op: "branch";
  entries: Record<string, Array<unknown>>;
}
export interface Event {
  op: "event";
  name: string;
  data: Record<string, unknown>;
}
export interface Key {
  op: "key";
  trigger: string;
  text: string | null;
  cursor: [number, number];
  autocomplete: boolean;
  kind: "message" | "template" | "command" | "shell";
  shell_running: boolean;
  labels: Array<string>;
  previous?: string;
  typed?: string;
}
export interface Command {
  op: "command";
  name: string;
  arguments: string;
}
export interface RunTool {
  op: "tool";
  name: string;
  arguments: Record<string, unknown>;
}
export interface Request {
  type: "call";
  id: number;
  to: string;
  busy: boolean;
  call: Start | End | Branch | Event | Key | Command | RunTool;
}
export interface Cancel {
  type: "cancel";
  id: number;
}
export interface Answer {
  type: "answer";
  id: number;
  value?: unknown;
}
export interface DeclaredCommand {
  description: string;
  choices: Array<string>;
  optional?: boolean;
}
export interface DeclaredTool {
  description: string;
  parameters: Record<string, unknown>;
  read_only: boolean;
}
export interface Switch {
  key?: string | null;
  key_setting?: string | null;
  commands?: Array<string>;
  label?: string | null;
}
export interface DeclaredGuard {
  kind: string;
  version: number;
  field: string;
  armed_when: boolean;
  flag: string | null;
  read_only: Array<string>;
  switch?: Switch;
}
export interface Declaration {
  protocol: number;
  name: string;
  target: string;
  on_demand: boolean;
  commands: Record<string, DeclaredCommand>;
  tools?: Record<string, DeclaredTool>;
  flags: Record<string, string>;
  flag_settings?: Record<string, [string, string]>;
  blocks?: Record<string, string>;
  entries: Array<string>;
  lines: Record<string, string>;
  nudges: Array<string>;
  tags?: Array<string>;
  completed?: Array<string>;
  checks_tools?: boolean;
  guards: Array<DeclaredGuard>;
  view: View;
}
export interface SessionEnd {
}
export interface BranchChange {
}
export interface AgentStart {
}
export interface Boundary {
  final?: boolean;
}
export interface UserMessage {
  labels?: Array<string>;
}
export interface LabelledMessage {
  labels?: Array<string>;
}
export interface Idle {
  outcome: "completed" | "interrupted" | "aborted" | "error" | "left";
  error?: string;
}
export interface Receipt {
  ids: Array<string>;
  outcome: "delivered" | "withdrawn" | "missed" | "refused" | "failed";
  reason?: string;
}
export interface ShellCommand {
  command: string;
  private?: boolean;
}
export interface ShellFailed {
  command: string;
  exit_code: number;
  tail: string;
}
export interface ShellFinished {
  command: string;
  exit_code: number | null;
  cancelled?: boolean;
  private?: boolean;
  carried?: boolean;
}
export interface JobsChanged {
}
export interface Completing {
  text: string;
  at_end?: boolean;
}
export interface UserCommand {
  text: string;
  images?: Array<Image>;
  later?: boolean;
  labels?: Array<string>;
  behind?: number | null;
  kind: "message" | "template" | "command" | "shell";
}
export interface UserInput {
  text: string;
  images?: Array<Image>;
  later?: boolean;
  labels?: Array<string>;
  behind?: number | null;
}
export interface ToolCall {
  id: string;
  name: string;
  builtin?: boolean;
  read_only_hint?: boolean;
}
export interface ToolRun {
  id: string;
  name: string;
  builtin?: boolean;
  read_only_hint?: boolean;
}
export interface Taken {
  op: "taken";
}
export interface OnTerminal {
  op: "on_terminal";
  refusal: string;
}
export interface Completions {
  op: "completions";
  start: number;
  groups: Record<string, Array<string>>;
}
export interface Intercept {
  op: "intercept";
}
export interface Block {
  op: "block";
  reason: string;
}
export interface Rewrite {
  op: "rewrite";
  arguments: Record<string, unknown>;
  failure_note: string;
  note_pattern: string;
}
export interface Verdict {
  answer: Taken | OnTerminal | Completions | Intercept | Block | Rewrite | null;
}
export interface ToolResult {
  text: string;
  is_error: boolean;
}
export interface PastReply {
  id: string;
  text: string;
  complete: boolean;
  before: Record<string, number>;
  shown: number;
}
export interface ShellJob {
  id: number;
  command: string;
  by: "model" | "user";
  state: "foreground" | "background" | "ended" | "stopped";
  seconds: number;
  output: string;
  exit_code: number | null;
  problem: string;
  private: boolean;
  here: boolean;
  acknowledged: boolean;
}
