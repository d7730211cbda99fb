import type { Messages } from "../messages/parts.js";
import type { Jobs, JobTable } from "./jobs.js";
import type { UserShell } from "./user.js";

export type Shell = Messages & {
  lasting: { jobs: JobTable };
  jobs: Jobs;
  userShell: UserShell;
};
