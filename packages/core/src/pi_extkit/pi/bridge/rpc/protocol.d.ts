// Generated from the Python models by `nox -s generate`. Do not edit.
export type Protocol = 4;
export type Effect = Alert | ShowCard | Compact | AddContext | Detach | ChangeDraft | AppendEntry | ExpectIdle | Interrupt | ChangeJob | DescribeKeys | SetLabels | NewSession | SetNote | Notify | Nudge | SetPins | Progress | Publish | Quit | Remember | RemoveAtExit | ReturnText | Run | Send | SetName | ShareShell | Show | Submit | Tell | SetThinkingLabel | SetTitle | View | WakeJobWaits | SetWorking;
export type Query = Bookmarks | IsBusy | Commands | Delivered | Draft | Expand | ToolInput | JobOutput | ShellJobs | KindOf | GetModel | GetName | ToolOutput | Replies | SystemPrompt | Tools | Transcript | GetUsage | WaitingLabels;
export type Change = SetBookmark | SetModel | SetTheme;
export type Dialog = AskModel | Edit | Execute | Read | ReadJob | Select | WatchJob;
export type EventAnswer = Amend | Block | Completions | Instructions | Intercept | OnTerminal | Remark | Reword | Rewrite | Summary | Taken | Veto;
export type ToBridge = Status | Effects | Question | Result;
export type Call = Start | End | Branch | Event | Key | Command | RunTool;
export type ToWorker = Request | Cancel | Answer;
export interface Events {
  agent_start: AgentStart;
  boundary: Boundary;
  branch_change: BranchChange;
  broadcast: Broadcast;
  compacted: Compacted;
  compacting: Compacting;
  completing: Completing;
  first_request: FirstRequest;
  idle: Idle;
  job_aged: JobAged;
  jobs_changed: JobsChanged;
  labelled_message: LabelledMessage;
  leaving: Leaving;
  model_change: ModelChange;
  prompt: Prompt;
  receipt: Receipt;
  session_end: SessionEnd;
  session_start: SessionStart;
  shell_command: ShellCommand;
  shell_failed: ShellFailed;
  shell_finished: ShellFinished;
  tool_call: ToolCall;
  tool_finished: ToolFinished;
  tool_ran: ToolRan;
  tool_run: ToolRun;
  turn_end: TurnEnd;
  turn_start: TurnStart;
  user_command: UserCommand;
  user_input: UserInput;
  user_message: UserMessage;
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
  bookmarks: Array<[string, string]>;
  busy: boolean;
  commands: Array<CommandInfo>;
  delivered: Array<string>;
  draft: string | null;
  expand: string;
  input: Record<string, unknown> | null;
  job_output: string;
  jobs: Array<ShellJob>;
  kind: "message" | "template" | "command" | "shell";
  model: Model | null;
  name: string | null;
  output: string | null;
  replies: Array<PastReply>;
  system_prompt: string;
  tools: Array<string>;
  transcript: string;
  usage: Usage;
  waiting_labels: Array<string>;
}
export interface ChangeAnswers {
  set_bookmark: boolean;
  set_model: string | null;
  theme: string | null;
}
export interface DialogAnswers {
  ask_model: ModelAnswer | null;
  edit: string | null;
  execute: ProgramResult | null;
  read: Reading | null;
  read_job: JobText | null;
  select: number | null;
  watch_job: boolean | null;
}
export interface Alert {
  op: "alert";
  title: string;
  text: string;
}
export interface Span {
  text: string;
  color: "accent" | "success" | "warning" | "error" | "muted" | "dim" | null;
  bold: boolean;
  right: boolean;
}
export interface Card {
  lines: Array<Array<Span>>;
  details: Array<Array<Span>>;
}
export interface ShowCard {
  op: "card";
  card: Card;
}
export interface Compact {
  op: "compact";
  instructions: string;
}
export interface AddContext {
  op: "context";
  kind: string;
  text: string;
}
export interface Detach {
  op: "detach";
  id: number;
  number: number;
  remark: string;
  if_unsaved: string;
  shown: string;
  limit: number;
  over_limit: string;
}
export interface ChangeDraft {
  op: "draft";
  text: string | null;
  history: Array<string>;
  labels: Array<string> | null;
}
export interface AppendEntry {
  op: "entry";
  kind: string;
  data: unknown;
}
export interface ExpectIdle {
  op: "expect_idle";
}
export interface Interrupt {
  op: "interrupt";
  marker: string;
}
export interface ChangeJob {
  op: "job";
  id: number;
  action: "stop" | "acknowledge";
  reason: string;
}
export interface Hint {
  triggers: Array<string>;
  label: string;
}
export interface DescribeKeys {
  op: "keys";
  hints: Array<Hint>;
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
export interface SetNote {
  op: "note";
  text: string | null;
  closing: string | null;
}
export interface Notify {
  op: "notify";
  text: string;
  level: "info" | "warning" | "error";
}
export interface Nudge {
  op: "nudge";
  kind: string;
  text: string;
  label: string;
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
export interface Progress {
  op: "progress";
  text: string;
}
export interface Publish {
  op: "publish";
  channel: string;
  data: unknown;
}
export interface Quit {
  op: "quit";
}
export interface Unsent {
  text: string;
  labels: Array<string>;
}
export interface Remember {
  op: "remember";
  state: unknown;
  field: string | null;
  unsent: Array<Unsent>;
  labels: Array<string>;
}
export interface RemoveAtExit {
  op: "remove_at_exit";
  path: string;
}
export interface ReturnText {
  op: "return_text";
  texts: Array<string | Unsent>;
}
export interface Run {
  op: "run";
  line: string;
  id: string;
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
  unchecked: Array<string>;
}
export interface SetName {
  op: "set_name";
  name: string;
}
export interface ShareShell {
  op: "share_shell";
  at_once: boolean;
}
export interface Show {
  op: "show";
  place: "status" | "above" | "below" | "header" | "footer";
  lines: Array<Array<Span>>;
}
export interface Submit {
  op: "submit";
  text: string;
}
export interface Tell {
  op: "tell";
  kind: string;
  text: string;
  label: string | Card;
  turn: boolean;
}
export interface SetThinkingLabel {
  op: "thinking_label";
  text: string | null;
}
export interface SetTitle {
  op: "title";
  text: string;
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
export interface Row {
  text: string;
  hints: Array<Hint>;
  dim: boolean;
  shell_seconds: number | null;
  draft_label: string | null;
}
export interface Badge {
  cells: string;
  fallback: string;
  label: string;
}
export interface View {
  op: "view";
  listen: Array<string>;
  bindings: Array<Trigger>;
  rows: Array<Row>;
  badges: Array<Badge>;
  inherited: Array<string>;
  ages: Array<number>;
}
export interface WakeJobWaits {
  op: "wake_job_waits";
}
export interface SetWorking {
  op: "working";
  message: Array<Span> | null;
  frames: Array<Span> | null;
  interval: number;
}
export interface Bookmarks {
  op: "bookmarks";
}
export interface IsBusy {
  op: "busy";
}
export interface Commands {
  op: "commands";
}
export interface Delivered {
  op: "delivered";
  ids: Array<string>;
}
export interface Draft {
  op: "draft";
}
export interface Expand {
  op: "expand";
  text: string;
}
export interface ToolInput {
  op: "input";
  id: string;
}
export interface JobOutput {
  op: "job_output";
  id: number;
  lines: number;
  characters: number;
}
export interface ShellJobs {
  op: "jobs";
}
export interface KindOf {
  op: "kind";
  text: string;
}
export interface GetModel {
  op: "model";
}
export interface GetName {
  op: "name";
}
export interface ToolOutput {
  op: "output";
  id: string;
}
export interface Replies {
  op: "replies";
  kinds: Array<string>;
  prompts: boolean;
  skip: number;
  count: number;
}
export interface SystemPrompt {
  op: "system_prompt";
}
export interface Tools {
  op: "tools";
}
export interface Transcript {
  op: "transcript";
}
export interface GetUsage {
  op: "usage";
}
export interface WaitingLabels {
  op: "waiting_labels";
}
export interface SetBookmark {
  op: "set_bookmark";
  id: string;
  label: string | null;
}
export interface Model {
  id: string;
  thinking: string | null;
}
export interface SetModel {
  op: "set_model";
  model: Model;
}
export interface SetTheme {
  op: "theme";
  name: string;
}
export interface AskModel {
  op: "ask_model";
  prompt: string;
  system: string;
  model: string | null;
  timeout: number;
}
export interface Edit {
  op: "edit";
  title: string;
  text: string;
  one_line: boolean;
}
export interface Execute {
  op: "execute";
  command: Array<string>;
  cwd: string;
  input: string;
  timeout: number;
  read_only: boolean;
}
export interface Passage {
  text: string;
  markdown: boolean;
  color: "accent" | "success" | "warning" | "error" | "muted" | "dim" | null;
  note: string;
}
export interface Option {
  label: string;
  asks: string;
  after_reading: boolean;
}
export interface Spot {
  passage: number;
  row: number;
}
export interface Read {
  op: "read";
  title: string;
  passages: Array<Passage>;
  options: Array<Option>;
  cursor: number;
  pointer: Spot | null;
  insist: boolean;
  job: number | null;
}
export interface ReadJob {
  op: "read_job";
  id: number;
  lines: number;
  characters: number;
}
export interface Select {
  op: "select";
  title: string;
  options: Array<string>;
  insist: boolean;
  timeout: number | null;
}
export interface WatchJob {
  op: "watch_job";
  id: number;
  printed: number | null;
  timeout: number;
}
export interface Amend {
  op: "amend";
  text: string;
  is_error: boolean | null;
}
export interface Block {
  op: "block";
  reason: string;
}
export interface Completions {
  op: "completions";
  start: number;
  groups: Record<string, Array<string>>;
}
export interface Instructions {
  op: "instructions";
  text: string;
}
export interface Intercept {
  op: "intercept";
}
export interface OnTerminal {
  op: "on_terminal";
  refusal: string;
}
export interface Remark {
  op: "remark";
  text: string;
}
export interface Reword {
  op: "reword";
  text: string;
}
export interface Rewrite {
  op: "rewrite";
  arguments: Record<string, unknown>;
  memo: string;
}
export interface Summary {
  op: "summary";
  text: string;
}
export interface Taken {
  op: "taken";
}
export interface Veto {
  op: "veto";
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
  effects: Array<Effect>;
}
export interface Question {
  type: "question";
  id: number;
  extension: string;
  call: number | null;
  question: Query | Change | Dialog;
}
export interface Result {
  type: "result";
  id: number;
  outcome: "done" | "cancelled" | "failed";
  answer: unknown;
  effects: Array<Effect>;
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
  declaration?: string | null;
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
  draft_labels: Array<string>;
  is_command: boolean;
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
  setting?: string | null;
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
  events?: Array<string>;
  channels?: Array<string>;
  resources?: Record<string, Array<string>>;
  describes_keys?: boolean;
  answers_shell?: boolean;
  checks_tools?: boolean;
  only_advises?: boolean;
  guards: Array<DeclaredGuard>;
  view: View;
}
export interface AgentStart {
}
export interface Boundary {
  final?: boolean;
}
export interface BranchChange {
}
export interface Broadcast {
  channel: string;
  data?: unknown;
}
export interface Compacted {
  outcome: "completed" | "aborted" | "error";
  error?: string;
}
export interface Compacting {
  reason?: "manual" | "threshold" | "overflow";
  instructions?: string;
}
export interface Completing {
  text: string;
  at_end?: boolean;
}
export interface FirstRequest {
}
export interface Idle {
  outcome: "completed" | "interrupted" | "aborted" | "error" | "left";
  error?: string;
  worked?: boolean;
}
export interface JobAged {
  id: number;
  seconds: number;
}
export interface JobsChanged {
}
export interface LabelledMessage {
  labels?: Array<string>;
}
export interface Point {
  before: Record<string, number>;
}
export interface Leaving {
  reason: "new" | "resume" | "fork" | "tree";
  point?: Point | null;
}
export interface ModelChange {
}
export interface Prompt {
  text: string;
  when?: "idle" | "now" | "later";
}
export interface Receipt {
  ids: Array<string>;
  outcome: "delivered" | "withdrawn" | "missed" | "refused" | "failed";
  reason?: string;
}
export interface SessionEnd {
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
export interface ToolCall {
  id: string;
  name: string;
  builtin?: boolean;
  read_only_hint?: boolean;
}
export interface ToolFinished {
  id: string;
  name: string;
  builtin?: boolean;
  read_only_hint?: boolean;
  is_error?: boolean;
}
export interface ToolRan {
  id: string;
  name: string;
  builtin?: boolean;
  read_only_hint?: boolean;
  is_error?: boolean;
  memo?: string;
}
export interface ToolRun {
  id: string;
  name: string;
  builtin?: boolean;
  read_only_hint?: boolean;
}
export interface TurnEnd {
}
export interface TurnStart {
}
export interface UserCommand {
  text: string;
  images?: Array<Image>;
  later?: boolean;
  labels?: Array<string>;
  behind?: number | null;
  unchecked?: boolean;
  kind: "message" | "template" | "command" | "shell";
}
export interface UserInput {
  text: string;
  images?: Array<Image>;
  later?: boolean;
  labels?: Array<string>;
  behind?: number | null;
  unchecked?: boolean;
}
export interface UserMessage {
  labels?: Array<string>;
}
export interface Verdict {
  answer: EventAnswer | null;
}
export interface ToolResult {
  text: string;
  is_error: boolean;
  final: boolean;
}
export interface CommandInfo {
  name: string;
  description: string;
  source: "extension" | "template" | "skill";
  path: string;
}
export interface ShellJob {
  id: number;
  command: string;
  by: "model" | "user";
  state: "foreground" | "background" | "ended" | "stopped";
  seconds: number;
  output: string;
  saved: boolean;
  printed: number;
  number: number;
  timeout: number | null;
  exit_code: number | null;
  problem: string;
  stopped_by: "extension" | "limit" | "exit" | null;
  private: boolean;
  here: boolean;
  acknowledged: boolean;
  repeated: boolean;
}
export interface PastReply {
  id: string;
  text: string;
  complete: boolean;
  before: Record<string, number>;
  shown: number;
  cut: boolean;
  by: "model" | "user" | "extension";
}
export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  cost: number;
  context_tokens: number | null;
  context_window: number | null;
}
export interface ModelAnswer {
  text: string;
  problem: string;
}
export interface ProgramResult {
  exit_code: number | null;
  stdout: string;
  stderr: string;
  problem: string;
}
export interface Reading {
  option: number;
  pointer: Spot | null;
  text: string;
}
export interface JobText {
  text: string;
  cut: boolean;
}
