// Whether this page's link may change anything. The scoreboard's QR code only watches.

import { json } from "./api.js";

export const { edit: mayEdit } = await json("/api/access");
