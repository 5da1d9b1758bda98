// The dialog with the QR code that lets phones on the home network watch, or also correct and upload.

import { json } from "./api.js";
import { button, dialogHeader, html, openDialog, radioButtons, redraw } from "./dom.js";
import { lookUp, say } from "./i18n.js";

/** With `canManage`, it can change the address and disconnect phones. `referee live` allows neither. */
export async function invitePhones({ edit = false, canManage = false }) {
  const body = html("div", { class: "dialog-body" });

  async function show(edit, address) {
    const { url, addresses } = await json("/api/phones", { address, edit });
    const { hostname } = new URL(url);
    const role = edit ? "edit" : "watch";
    const disconnect = () => json("/api/phones/close", {}).then(() => dialog.close());
    const others = Object.fromEntries(addresses.map((address) => [address, address]));
    redraw(
      body,
      dialogHeader(say("use_phone")),
      radioButtons("", lookUp("phone_roles"), role, (chosen) => show(chosen === "edit")),
      html(
        "figure",
        { class: "qr" },
        html("img", { src: `/api/phones.svg?${role}=${Math.random()}`, alt: url }),
        html("figcaption", { class: "hint" }, lookUp("phone_notes")[role]),
      ),
      canManage &&
        addresses.length > 1 &&
        radioButtons(say("other_address"), others, hostname, (address) => show(edit, address)),
      canManage && button({ onclick: disconnect }, say("disconnect_phones")),
    );
  }
  await show(edit);
  const dialog = openDialog({ "aria-label": say("use_phone") }, body);
}
