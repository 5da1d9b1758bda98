// The camera's picture. It is fetched only while it is on the page.

import { request } from "./api.js";
import { html } from "./dom.js";
import { text } from "./strings.js";

const EVERY_MS = 100; // Smooth enough to aim by, and leaves the processor to the judge.

export class Preview {
  canvas = html("canvas", { role: "img", width: 960, height: 540 });

  constructor() {
    this.#refresh();
  }

  async #refresh() {
    // A failure shows as the server's or the camera's trouble.
    if (this.canvas.isConnected && !document.hidden) await this.#draw().catch(() => {});
    setTimeout(() => this.#refresh(), EVERY_MS);
  }

  async #draw() {
    const picture = await createImageBitmap(await (await request("api/picture")).blob());
    const { width, height } = picture;
    Object.assign(this.canvas, { width, height, ariaLabel: text.livePicture });
    this.canvas.getContext("2d").drawImage(picture, 0, 0);
    this.canvas.parentElement?.style.setProperty("--aspect", width / height);
    picture.close();
  }
}
