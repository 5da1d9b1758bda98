// The dialog that lets phones on the home network into the app.

import { json } from "./api.js";
import { button, dialogHeading, html, openDialog, redraw, segments } from "./dom.js";
import { text } from "./strings.js";

export async function invitePhones() {
  const body = html("div", { class: "sheet" });

  async function show(address) {
    const { url, addresses } = await json("api/phones", { address });
    const { hostname } = new URL(url);
    const shutOut = () => json("api/phones/close", {}).then(() => dialog.close());
    redraw(
      body,
      dialogHeading(text.usePhone, text.dismiss),
      html(
        "figure",
        { class: "qr" },
        html("img", { src: `api/phones.svg?${Math.random()}`, alt: url }),
        html("figcaption", { class: "hint" }, text.phoneNote),
      ),
      addresses.length > 1 &&
        segments(text.otherAddress, Object.fromEntries(addresses.map((own) => [own, own])), hostname, show),
      button({ onclick: shutOut }, text.shutPhonesOut),
    );
  }
  await show();
  const dialog = openDialog({ "aria-label": text.usePhone }, body);
}
