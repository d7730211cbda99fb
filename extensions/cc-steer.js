import { extension } from "../installer/extension.js";

export default extension("cc-steer");
