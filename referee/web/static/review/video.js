// The review page's video, with its overlays and its controls for keyboard, mouse and touch.

import { button, html, icon, redraw, svg } from "../common/dom.js";
import { clock, lookUp, say } from "../common/i18n.js";
import { Player, VideoFrames } from "../game/playback.js";
import { SoundTrack } from "../game/sound.js";
import { Overlay } from "./overlay.js";

const RATES = [0.1, 0.25, 0.5, 1];
const SWITCH_LABELS = { overlays: "overlays", zoom: "zoom", sound: "sound_switch" };
const REPLAY_RATE = 0.25;
const REPLAY_MARGIN_S = 0.6; // Shows the reach before a grab, and the hand leaving after it.
const UNANSWERED_S = 2; // Of a round with no attempts, this much is replayed.
const HOLD_MS = 400; // A step button starts to repeat when it is held this long.
const REPEAT_MS = 90; // The interval at which it repeats.
const SWIPE_PX = 14; // A sideways drag over the picture steps one frame for each of these.
const MIN_ZOOM = 1.5; // Less would hardly be noticed.

/** Fires "scrub", with the time as `detail`, when the position changes by any means other than `show`. */
export class VideoPanel extends EventTarget {
  #switches = { overlays: true, zoom: false, sound: true };
  #canvas = html("canvas", { role: "img", "aria-label": say("video") });
  #marks = svg("svg", { class: "marks", "aria-hidden": true });
  #picture = html("div", { class: "picture" }, this.#canvas, this.#marks);
  #stage = html("div", { class: "stage" }, this.#picture);
  #time = html("output", { class: "time", "aria-live": "off" });
  #ticks = html("div", { class: "ticks" });
  #play = button({ class: "play primary", onclick: () => this.player.toggle() });
  #options = html("div", { class: "options" });
  #zoom = 1;
  #slider;

  constructor(parent, about, marks, game) {
    super();
    const video = new VideoFrames(about);
    const player = new Player(video, this.#canvas);
    const sound = about.sound_s && new SoundTrack(player, about.sound_s);
    Object.assign(this, { game, player, sound, overlay: new Overlay(marks, video) });

    this.#marks.setAttribute("viewBox", `0 0 ${video.width} ${video.height}`);
    this.#stage.style.setProperty("--aspect", video.width / video.height);
    this.#slider = html("input", { type: "range", max: video.lastTime, step: "any", "aria-label": say("position") });
    this.#slider.addEventListener("input", () => {
      player.seek(this.#slider.valueAsNumber);
      this.#scrub(this.#slider.valueAsNumber);
    });
    const steps = html("div", { class: "steps" }, this.#stepper(-1), this.#play, this.#stepper(1), this.#time);
    parent.append(
      this.#stage,
      html("div", { class: "track" }, this.#ticks, this.#slider),
      html("div", { class: "transport" }, steps, this.#options),
    );

    player.addEventListener("frame", ({ detail }) => {
      this.#drawFrame();
      if (!detail.bySeek) this.#scrub(player.frame.time);
    });
    player.addEventListener("change", () => this.#drawControls());
    game.addEventListener("change", () => this.#drawGame());
    new ResizeObserver(() => this.#fitZoom()).observe(this.#stage);
    this.#listenForSwipes();
    this.#drawControls();
    this.#drawGame();
  }

  /** What each key does. */
  get keys() {
    const { player } = this;
    const move = (direction) => (event) =>
      (event.repeat && player.busy) || (event.shiftKey ? player.skip(direction) : player.step(direction));
    const speed = (change) => () => player.setRate(RATES[RATES.indexOf(player.rate) + change] ?? player.rate);
    return {
      " ": () => player.toggle(),
      arrowleft: move(-1),
      arrowright: move(1),
      "-": speed(-1),
      "+": speed(1),
      "=": speed(1),
      o: () => this.#toggle("overlays"),
      z: () => this.#toggle("zoom"),
    };
  }

  async show(time) {
    await this.player.seek(time);
    this.#fitZoom();
  }

  /** Plays a round's attempts in slow motion. */
  replay({ attempts, revealed_at }) {
    const times = attempts.length ? attempts.map(({ at }) => at) : [revealed_at, revealed_at + UNANSWERED_S];
    this.show(times[0] - REPLAY_MARGIN_S);
    this.player.setRate(REPLAY_RATE);
    return this.player.play(times.at(-1) + REPLAY_MARGIN_S);
  }

  #scrub(time) {
    this.dispatchEvent(new CustomEvent("scrub", { detail: time }));
  }

  #stepper(direction) {
    const label = say(direction > 0 ? "next_frame" : "previous_frame");
    let timer, repeated;
    const repeat = () => {
      repeated = true;
      if (!this.player.busy) this.player.step(direction);
      timer = setTimeout(repeat, REPEAT_MS);
    };
    const release = () => clearTimeout(timer);
    const events = {
      onpointerdown: (event) => {
        repeated = false;
        if (event.button === 0) timer = setTimeout(repeat, HOLD_MS);
      },
      onpointerup: release,
      onpointerleave: release,
      oncontextmenu: (event) => event.preventDefault(),
      onclick: (event) => (repeated && event.detail) || this.player.step(direction),
    };
    return button({ "aria-label": label, title: label, ...events }, icon(direction > 0 ? "on" : "back"));
  }

  #listenForSwipes() {
    let from = null;
    this.#stage.onpointerdown = (event) => (from = event.clientX);
    this.#stage.onpointerup = this.#stage.onpointerleave = () => (from = null);
    this.#stage.onpointermove = (event) => {
      while (from !== null && Math.abs(event.clientX - from) >= SWIPE_PX) {
        const direction = Math.sign(event.clientX - from);
        from += direction * SWIPE_PX;
        this.player.step(direction);
      }
    };
  }

  #toggle(name) {
    this.#switches[name] = !this.#switches[name];
    if (this.sound) this.sound.enable(this.#switches.sound);
    this.#drawControls();
    this.#fitZoom();
  }

  /** Zooms in on the figures, or out. It is not redone for every frame, which would make the picture wobble. */
  #fitZoom() {
    const { width, height } = this.player.video;
    const { centre, size } = this.overlay.action(this.player.frame?.time ?? 0);
    const shown = this.#picture.offsetWidth / width;
    const room = [this.#stage.clientWidth / shown, this.#stage.clientHeight / shown];
    this.#zoom = this.#switches.zoom ? Math.max(Math.min(...room) / size, MIN_ZOOM) : 1;
    const [x, y] = [width, height].map((side, axis) => {
      const slack = Math.max(side - room[axis] / this.#zoom, 0) / 2;
      return (100 * Math.min(Math.max(side / 2 - centre[axis], -slack), slack)) / side;
    });
    this.#picture.style.transform = `scale(${this.#zoom}) translate(${x}%, ${y}%)`;
    this.#drawFrame();
  }

  #drawFrame() {
    const { frame, video } = this.player;
    if (!frame) return;
    const unit = video.width / (this.#picture.offsetWidth * this.#zoom);
    this.#marks.style.setProperty("--unit", `${unit}px`);
    redraw(this.#marks, this.#switches.overlays && this.overlay.draw(frame.time, this.game, unit));
    this.#time.value = clock(frame.time, 3);
    this.#slider.value = frame.time;
    this.#slider.setAttribute("aria-valuetext", this.#time.value);
  }

  #drawGame() {
    const ticks = this.game.state.rounds.filter((round) => round.revealed_at <= this.player.video.lastTime);
    const at = (round) => round.revealed_at / this.player.video.lastTime;
    redraw(
      this.#ticks,
      ticks.map((round) => html("i", { class: round.status, "--at": at(round) })),
    );
    this.#drawFrame();
  }

  #drawControls() {
    const { player } = this;
    const label = say(player.playing ? "pause" : "play");
    if (this.#play.title !== label) {
      Object.assign(this.#play, { title: label, ariaLabel: label });
      redraw(this.#play, icon(player.playing ? "pause" : "play"));
    }
    const rate = (value) =>
      button(
        { "data-key": value, "aria-pressed": value === player.rate, onclick: () => player.setRate(value) },
        lookUp("rates")[value],
      );
    const toggle = (name) =>
      button(
        {
          "data-key": name,
          "aria-label": say(SWITCH_LABELS[name]),
          title: say(SWITCH_LABELS[name]),
          "aria-pressed": this.#switches[name],
          onclick: () => this.#toggle(name),
        },
        icon(name),
      );
    redraw(
      this.#options,
      html("div", { class: "segments", role: "group", "aria-label": say("playback_speed") }, RATES.map(rate)),
      html(
        "div",
        { class: "switches" },
        !this.overlay.empty && toggle("overlays"),
        toggle("zoom"),
        this.sound && toggle("sound"),
      ),
    );
  }
}
