import { extension } from "../installer/extension.js";

export default extension("bang");
