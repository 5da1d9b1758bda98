// The "Open a video" dialog. Files are uploaded as soon as they are chosen, while the options are filled in.

import { json } from "../common/api.js";
import { button, dialogHeader, html, icon, openDialog, radioButtons, redraw, redrawIfChanged } from "../common/dom.js";
import { fileSize, lookUp, say } from "../common/i18n.js";
import { notify } from "../common/page.js";
import { upload, videoInput } from "../common/upload.js";

const SAMPLE = "sample";

/** A video to judge: either still uploading, or stored on the computer as `id`. */
class VideoChoice {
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
  let { videos: stored, max_bytes } = await json("api/videos");
  // With no variant or option chosen, a video that was judged before opens with its earlier result.
  let [chosen, sending, variant, submitted] = [[], Promise.resolve(), null, false];
  const [list, earlier, variants, foot] = ["chosen", "earlier", "variants", "actions"].map((name) =>
    html("div", { class: name }),
  );

  function add(files) {
    chosen = chosen.filter(({ error }) => !error);
    for (const file of files) {
      const choice = new VideoChoice({ name: file.name, bytes: file.size });
      chosen.push(choice);
      sending = sending.then(() => chosen.includes(choice) && choice.send(file, draw));
    }
    draw();
  }

  function drop(choice) {
    choice.cancel();
    chosen = chosen.filter((other) => other !== choice);
    draw();
  }

  async function removeStored(video) {
    await json("api/videos/remove", { id: video.id });
    stored = (await json("api/videos")).videos;
    draw();
  }

  async function judge(event) {
    event.preventDefault();
    if (submitted) return;
    submitted = true;
    draw();
    try {
      for (let last; last !== sending;) await (last = sending);
      if (!dialog.open || !chosen.length || chosen.some(({ error }) => error)) return;
      const job = await json("api/jobs", { videos: chosen.map(({ id }) => id), variant, ...typedOptions() });
      dialog.close();
      started(job);
    } catch (error) {
      notify(error.message, "error");
    } finally {
      submitted = false;
      draw();
    }
  }

  function typedOptions() {
    const { deck_size, one_try, ...typed } = Object.fromEntries(new FormData(form));
    const given = Object.entries(typed).filter(([, value]) => value.trim());
    return { ...Object.fromEntries(given), deck_size: deck_size ? Number(deck_size) : null, one_try: one_try && true };
  }

  const tool = (name, label, onclick) => button({ class: "quiet", "aria-label": label, onclick }, icon(name));
  const named = ({ name, bytes }) => html("span", {}, name, bytes > 0 && html("small", {}, fileSize(bytes)));

  function row(choice) {
    const bar = html("progress", { max: choice.bytes, "aria-label": say("sending") });
    return html(
      "div",
      {},
      icon(choice.id ? "check" : choice.error ? "void" : "film", { class: `icon ${choice.id ? "good" : ""}` }),
      named(choice),
      tool("close", say("remove_named", { name: choice.name }), () => drop(choice)),
      choice.error ? html("p", { class: "doubt", role: "alert" }, choice.error) : !choice.id && bar,
    );
  }

  const offer = (video) =>
    html(
      "div",
      {},
      button({ onclick: () => (chosen.push(new VideoChoice(video)), draw()) }, icon("film"), named(video)),
      host && video.used === false && tool("bin", say("remove_named", { name: video.name }), () => removeStored(video)),
    );

  function draw() {
    const others = [...stored, { id: SAMPLE, name: say("sample_game") }].filter(
      ({ id }) => !chosen.some((c) => c.id === id),
    );
    const shown = chosen.length ? others.filter(({ used }) => used === false) : others;
    const pending = chosen.filter(({ id, error }) => !id && !error);
    redrawIfChanged(list, chosen.map(row));
    // Update the bars in place, since a redraw could lose a tap on a row.
    list.querySelectorAll("progress").forEach((bar, index) => (bar.value = pending[index].sent));
    redrawIfChanged(earlier, shown.length > 0 && [html("h3", {}, say("already_on_computer")), shown.map(offer)]);
    const rules = variant ?? "1";
    redrawIfChanged(variants, [
      radioButtons(say("variant"), lookUp("variants"), rules, (value) => ((variant = value), draw())),
      html("p", { class: "hint" }, lookUp("variant_notes")[rules], rules !== "1" && ` ${say("voices_in_video")}`),
    ]);
    const incomplete = !chosen.length || chosen.some(({ error }) => error);
    redrawIfChanged(foot, [
      button({ onclick: () => dialog.close() }, say("cancel")),
      html("button", { class: "primary", disabled: incomplete || submitted }, say(submitted ? "sending" : "judge")),
    ]);
  }

  const field = (name, label, more) =>
    html("label", {}, label, html("input", { name, autocomplete: "off", spellcheck: "false", ...more }));
  const onchange = ({ target }) => (add([...target.files]), (target.value = ""));
  const form = html("form", { class: "dialog-body opening", onsubmit: judge });
  redraw(
    form,
    dialogHeader(say("open_video")),
    html(
      "label",
      { class: "picker" },
      videoInput({ multiple: true, onchange }),
      icon("upload"),
      html("b", {}, say("choose_files")),
      html("span", {}, say("files_note", { size: fileSize(max_bytes) })),
    ),
    list,
    earlier,
    variants,
    html(
      "details",
      {},
      html("summary", {}, say("more_options")),
      html(
        "div",
        {},
        field("players", say("players_and_seats"), { placeholder: "Ana@6, Ben@12" }),
        field("start", say("from"), { placeholder: "0:00" }),
        field("end", say("to"), { placeholder: "12:30" }),
        field("slow_motion", say("times_slower"), { placeholder: "1" }),
        field("deck_size", say("deck_size"), { type: "number", min: 1, max: 999, placeholder: "60" }),
        field("waits", say("waits_seconds"), { placeholder: "Ben=1.5" }),
        html("label", { class: "check" }, html("input", { type: "checkbox", name: "one_try" }), say("one_try")),
      ),
    ),
    foot,
  );
  const dialog = openDialog({ "aria-label": say("open_video"), "data-persistent": true }, form);
  dialog.addEventListener("close", () => chosen.splice(0).forEach((choice) => choice.cancel()));
  dialog.addEventListener("dropped", ({ detail }) => add(detail));
  add(files);
}
