import type { Messages } from "../messages/parts.js";
import type { Spawns } from "../pi/spawns.js";
import type { JobTable } from "./job.js";
import type { Jobs } from "./jobs.js";
import type { Sweeper } from "./sweeper.js";
import type { UserShell } from "./user.js";

export type Shell = Messages & {
  lasting: { jobs: JobTable; spawns: Spawns; sweeper: Sweeper };
  jobs: Jobs;
  userShell: UserShell;
};
