// The dialog that lets phones on the home network in: to watch, or on request to correct and upload too.

import { json } from "./api.js";
import { button, dialogHeading, html, openDialog, redraw, segments } from "./dom.js";
import { text } from "./strings.js";

/** `referee live` keeps its address and its phones for as long as it runs, so only the app is `managing` them. */
export async function invitePhones({ edit = false, managing = false }) {
  const body = html("div", { class: "sheet" });

  async function show(edit, address) {
    const { url, addresses } = await json("/api/phones", { address, edit });
    const { hostname } = new URL(url);
    const role = edit ? "edit" : "watch";
    const shutOut = () => json("/api/phones/close", {}).then(() => dialog.close());
    const others = Object.fromEntries(addresses.map((own) => [own, own]));
    redraw(
      body,
      dialogHeading(text.usePhone, text.dismiss),
      segments("", text.phoneRoles, role, (chosen) => show(chosen === "edit")),
      html(
        "figure",
        { class: "qr" },
        html("img", { src: `/api/phones.svg?${role}=${Math.random()}`, alt: url }),
        html("figcaption", { class: "hint" }, text.phoneNotes[role]),
      ),
      managing && addresses.length > 1 && segments(text.otherAddress, others, hostname, (own) => show(edit, own)),
      managing && button({ onclick: shutOut }, text.shutPhonesOut),
    );
  }
  await show(edit);
  const dialog = openDialog({ "aria-label": text.usePhone }, body);
}
