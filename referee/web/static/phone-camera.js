// On the laptop: invites a phone to be the camera, and says what is wrong with it.

import { json } from "./api.js";
import { button, dialogHeading, html, openDialog, redraw } from "./dom.js";
import { addWords, text } from "./strings.js";
import { words } from "./words-filming.js";

const RESCANNED = ["phone_waiting", "phone_closed", "phone_stalled", "phone_hidden"]; // The code may be the remedy.

addWords(words);
let dialog;
let isHost = false; // Only this computer may show the code.

/** Makes a phone the camera, if none is yet, and shows the way there. */
export async function invitePhone() {
  const draw = ({ url, address, addresses }, helping = false) => {
    const move = (other) => async () => draw(await json("api/phone-camera", { address: other }), true);
    const choice = (other) => button({ "aria-pressed": other === address, onclick: move(other) }, other);
    redraw(
      body,
      dialogHeading(text.filmWithPhone, text.dismiss),
      html("figure", { class: "qr" }, html("img", { src: `api/phone-camera.svg?at=${Date.now()}`, alt: url })),
      html(
        "ol",
        {},
        text.phoneSteps.map((step) => html("li", {}, step)),
      ),
      html(
        "details",
        { open: helping },
        html("summary", {}, text.pageDoesNotOpen),
        html("p", { class: "hint" }, text.letPhoneThrough),
        addresses.length > 1 &&
          html("fieldset", {}, html("legend", { class: "hint" }, text.tryOtherAddress), addresses.map(choice)),
      ),
    );
  };
  const body = html("div", { class: "sheet invitation" });
  draw(await json("api/phone-camera", {}));
  document.querySelectorAll("dialog").forEach((other) => other.close());
  dialog = openDialog({ "aria-label": text.filmWithPhone }, body);
}

/** The code is shown when a phone is first waited for, and put away once one films. */
export function followPhone(before, state) {
  isHost = true;
  const [was, is] = [before, state].map((at) => RESCANNED.find((kind) => kind in (at?.troubles ?? {})));
  if (was && !is) dialog?.close();
  else if (!before && is === "phone_waiting") invitePhone();
}

/** What to show for a trouble of that kind, if it is a phone's. */
export const phoneTrouble = (kind) =>
  kind in text.phoneTroubles &&
  html(
    "p",
    { class: `phone ${kind}` },
    html("b", {}, text.phoneTroubles[kind]),
    isHost && RESCANNED.includes(kind) && button({ onclick: invitePhone }, text.showCode),
  );
