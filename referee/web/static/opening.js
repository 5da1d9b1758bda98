// The dialog that opens a video: its files are sent as soon as they are chosen, while the rest is filled in.

import { json } from "./api.js";
import { button, dialogHeading, html, icon, openDialog, redraw, refresh, segments } from "./dom.js";
import { notify } from "./notice.js";
import { text } from "./strings.js";
import { upload, videoInput } from "./upload.js";

const SAMPLE = "sample";

/** A file that is to be judged: one that is being sent, or one that the computer has as `id`. */
class Chosen {
  sent = 0;
  #stop = new AbortController();

  constructor({ id, name, bytes }) {
    Object.assign(this, { id, name, bytes });
  }

  async send(file, changed) {
    try {
      this.id = await upload(file, (sent) => ((this.sent = sent), changed()), this.#stop.signal);
    } catch (error) {
      this.error = error.message;
    }
    changed();
  }

  cancel() {
    this.#stop.abort();
  }
}

/** `started` is called with the job. Only the `host` removes videos. `files` were dropped on the page. */
export async function openVideo(started, host, files = []) {
  let { videos: kept, max_bytes } = await json("api/videos");
  // With no variant or option chosen, a video that has been judged before opens as it was left.
  let [chosen, sending, variant, asked] = [[], Promise.resolve(), null, false];
  const [list, earlier, variants, foot] = ["chosen", "earlier", "variants", "actions"].map((name) =>
    html("div", { class: name }),
  );

  function add(files) {
    chosen = chosen.filter(({ error }) => !error);
    for (const file of files) {
      const one = new Chosen({ name: file.name, bytes: file.size });
      chosen.push(one);
      sending = sending.then(() => chosen.includes(one) && one.send(file, draw));
    }
    draw();
  }

  function drop(one) {
    one.cancel();
    chosen = chosen.filter((other) => other !== one);
    draw();
  }

  async function forget(video) {
    await json("api/videos/remove", { id: video.id });
    kept = (await json("api/videos")).videos;
    draw();
  }

  async function judge(event) {
    event.preventDefault();
    if (asked) return;
    asked = true;
    draw();
    try {
      for (let last; last !== sending; ) await (last = sending);
      if (!dialog.open || !chosen.length || chosen.some(({ error }) => error)) return;
      const job = await json("api/jobs", { videos: chosen.map(({ id }) => id), variant, ...wishes() });
      dialog.close();
      started(job);
    } catch (error) {
      notify(error.message, "error");
    } finally {
      asked = false;
      draw();
    }
  }

  function wishes() {
    const { deck_size, one_try, ...typed } = Object.fromEntries(new FormData(form));
    const given = Object.entries(typed).filter(([, value]) => value.trim());
    return { ...Object.fromEntries(given), deck_size: deck_size ? Number(deck_size) : null, one_try: one_try && true };
  }

  const tool = (name, label, onclick) => button({ class: "quiet", "aria-label": label, onclick }, icon(name));
  const named = ({ name, bytes }) => html("span", {}, name, bytes > 0 && html("small", {}, text.bytes(bytes)));

  function row(one) {
    const bar = html("progress", { max: one.bytes, "aria-label": text.sending });
    return html(
      "div",
      {},
      icon(one.id ? "check" : one.error ? "void" : "film", { class: `icon ${one.id ? "good" : ""}` }),
      named(one),
      tool("close", text.removeFile(one.name), () => drop(one)),
      one.error ? html("p", { class: "doubt", role: "alert" }, one.error) : !one.id && bar,
    );
  }

  const offer = (video) =>
    html(
      "div",
      {},
      button({ onclick: () => (chosen.push(new Chosen(video)), draw()) }, icon("film"), named(video)),
      host && video.used === false && tool("bin", text.removeFile(video.name), () => forget(video)),
    );

  function draw() {
    const others = [...kept, { id: SAMPLE, name: text.sampleGame }].filter(({ id }) => !chosen.some((c) => c.id === id));
    const shown = chosen.length ? others.filter(({ used }) => used === false) : others;
    const pending = chosen.filter(({ id, error }) => !id && !error);
    refresh(list, chosen.map(row));
    // The bars move in place, so that no tap on a row is lost.
    list.querySelectorAll("progress").forEach((bar, index) => (bar.value = pending[index].sent));
    refresh(earlier, shown.length > 0 && [html("h3", {}, text.orChoose), shown.map(offer)]);
    const rules = variant ?? "1";
    refresh(variants, [
      segments(text.variant, text.variants, rules, (value) => ((variant = value), draw())),
      html("p", { class: "hint" }, text.variantNotes[rules], rules !== "1" && ` ${text.voicesInVideo}`),
    ]);
    const unready = !chosen.length || chosen.some(({ error }) => error);
    refresh(foot, [
      button({ onclick: () => dialog.close() }, text.cancel),
      html("button", { class: "primary", disabled: unready || asked }, asked ? text.sending : text.judge),
    ]);
  }

  const field = (name, label, more) =>
    html("label", {}, label, html("input", { name, autocomplete: "off", spellcheck: "false", ...more }));
  const onchange = ({ target }) => (add([...target.files]), (target.value = ""));
  const form = html("form", { class: "sheet opening", onsubmit: judge });
  redraw(
    form,
    dialogHeading(text.openVideo, text.dismiss),
    html(
      "label",
      { class: "picker" },
      videoInput({ multiple: true, onchange }),
      icon("upload"),
      html("b", {}, text.chooseFiles),
      html("span", {}, text.filesNote(max_bytes)),
    ),
    list,
    earlier,
    variants,
    html(
      "details",
      {},
      html("summary", {}, text.moreOptions),
      html(
        "div",
        {},
        field("players", text.playersAndSeats, { placeholder: "Ana@6, Ben@12" }),
        field("start", text.from, { placeholder: "0:00" }),
        field("end", text.to, { placeholder: "12:30" }),
        field("slow_motion", text.timesSlower, { placeholder: "1" }),
        field("deck_size", text.deckSize, { type: "number", min: 1, max: 999, placeholder: "60" }),
        field("waits", text.waitsSeconds, { placeholder: "Ben=1.5" }),
        html("label", { class: "check" }, html("input", { type: "checkbox", name: "one_try" }), text.oneTry),
      ),
    ),
    foot,
  );
  const dialog = openDialog({ "aria-label": text.openVideo, "data-firm": true }, form);
  dialog.addEventListener("close", () => chosen.splice(0).forEach((one) => one.cancel()));
  dialog.addEventListener("dropped", ({ detail }) => add(detail));
  add(files);
}
