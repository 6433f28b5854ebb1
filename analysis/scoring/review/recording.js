// A card for one recording. Either a response is selected, or the cursor marks a place for a new one.

import { Card } from "./card.js";
import { element, state } from "./parts.js";
import { Waveform } from "./waveform.js";

const STEP = 0.01;
const GRAB = 0.05;
const COLOURS = { doubtful: "doubt", settled: "good", "": "ink" };

export class RecordingCard extends Card {
  task = "Listen to each orange word, and say which word it is. Delete talk, coughs and anything else that is not a recall.";
  takesAnyWord = true;
  wave = new Waveform();
  cursor = 0;

  constructor(page) {
    super(page);
    const unsure = "It was unclear, broken off, or said in talk.";
    this.reasons = { ...this.reasons, exact: unsure, plural: unsure, no_match: "The recogniser may have misheard it." };
    for (const canvas of [this.wave.whole, this.wave.close]) {
      canvas.onpointerdown = (event) => this.press(canvas, event);
      canvas.onmousedown = (event) => event.preventDefault(); // the keys stay with the text box
    }
  }

  get responses() {
    return this.view.responses;
  }

  get time() {
    return this.response?.time ?? this.cursor;
  }

  get prompt() {
    return this.response ? "Or type what was said, then Enter" : "Type the word to add here, then Enter";
  }

  async open(at = Math.max(this.responses.findIndex((one) => one.doubtful), 0)) {
    await this.wave.load(this.view).catch((error) => (this.silent = error.message));
    this.select(at);
  }

  draw() {
    const chips = this.responses.map((one, at) => {
      const chip = this.page.button({ label: one.text, run: () => this.select(at) });
      chip.className = `${state(one)} ${at === this.at ? "chosen" : ""}`;
      return chip;
    });
    const place = `At ${this.time.toFixed(2)} s`;
    return [
      ...(this.silent ? [element("p", "doubtful", this.silent)] : [this.wave.whole, this.wave.close]),
      element("div", "words", ...chips),
      ...(this.response
        ? this.describe(place)
        : [element("p", "note", place), element("p", "response", "New word"), element("p", "note", "Escape cancels.")]),
    ];
  }

  paint(time = this.time) {
    const others = this.responses.filter((one) => one !== this.response);
    this.wave.draw([
      ...this.view.recording.vocalisations.map((at) => ({ time: at, label: "other sound", colour: "soft" })),
      ...others.map((one) => ({ time: one.time, label: one.text, colour: COLOURS[state(one)] })),
      { time, label: this.response?.text ?? "new word", colour: "accent", bold: true },
    ]);
  }

  choices(typed) {
    if (typed || this.responses.length) return super.choices(typed);
    const run = () => this.save({ action: "keep" }, () => "was recalled");
    return [{ key: "Enter", label: "Keep: nothing was recalled", decides: true, run }];
  }

  tools() {
    const step = (by) => () => {
      const passed = this.responses.filter((one) => one.time <= this.cursor).length;
      const at = this.response ? this.at + by : passed - (by < 0);
      if (this.responses[at]) this.select(at);
    };
    const nudge = (by) => ({ edits: true, repeats: true, run: () => this.move(this.time + by) });
    return [
      { key: "Space", label: "Play", run: () => this.play() },
      { key: "Shift+Space", label: "Play on", run: () => this.wave.play(this.time, this.wave.end) },
      { key: "↑", label: "Word before", edits: true, run: step(-1) },
      { key: "↓", label: "Word after", edits: true, run: step(1) },
      { key: "Shift+←", label: "Earlier", ...nudge(-STEP) },
      { key: "Shift+→", label: "Later", ...nudge(STEP) },
      { key: "+", label: "Add a word", edits: true, run: () => this.place(this.time + 0.5) },
      ...(this.response ? [{ key: "Delete", label: "Delete", decides: true, run: () => this.remove() }] : []),
    ];
  }

  play() {
    const next = this.responses.find((one) => one.time > this.time + 0.3)?.time ?? Infinity;
    this.wave.play(this.time - 0.1, Math.min(next, this.time + 1.5));
  }

  select(at) {
    this.at = at;
    this.wave.show(this.time, true);
    this.play();
    this.page.renew();
  }

  nearest(time) {
    const distances = this.responses.map((one) => Math.abs(one.time - time));
    return distances.indexOf(Math.min(...distances));
  }

  within(time) {
    const last = this.wave.end ?? Infinity;
    return Math.round(Math.min(Math.max(time, this.view.recording.start, 0), last) * 1000) / 1000;
  }

  place(time) {
    if (this.response) this.left = this.time;
    this.at = -1;
    this.cursor = this.within(time);
    this.wave.show(this.cursor);
    this.play();
    this.page.renew();
  }

  cancel() {
    if (!this.response) this.select(this.nearest(this.left ?? this.cursor));
  }

  choose(word) {
    return this.response ? super.choose(word) : this.settle({ action: "add", words: [word], time: this.cursor });
  }

  async settle(answer) {
    const { time, at, response } = this;
    await this.save(answer, () => {
      if (this.responses[at]?.time !== time) this.at = this.nearest(time);
      return `→ ${this.response.score}`;
    });
    if (response?.doubtful) this.onwards(time);
    this.page.renew();
  }

  async remove() {
    const { time } = this;
    await this.save({ action: "delete" }, () => "was deleted");
    this.at = this.nearest((this.cursor = time));
    this.onwards(time);
    this.page.renew();
  }

  /** On to the next doubtful word. Only the reviewer leaves the recording. */
  onwards(time) {
    const doubtful = this.responses.filter((one) => one.doubtful);
    const next = doubtful.find((one) => one.time >= time) ?? doubtful[0];
    if (next) this.select(this.responses.indexOf(next));
    else this.page.hint("This recording is settled. Press → to leave it.");
  }

  async move(time) {
    this.cursor = this.within(time);
    if (this.response) {
      const { text } = this.response;
      await this.save({ action: "move", time: this.cursor }, () => `is at ${this.cursor.toFixed(2)} s`);
      this.at = this.responses.findIndex((one) => one.time === this.cursor && one.text === text);
      // The move may have joined it to its neighbour, or parted it from one.
      if (this.at < 0) this.select(this.nearest(this.cursor));
    }
    this.wave.show(this.time);
  }

  /** A press on a word's line drags it. Anywhere else, it places the cursor. */
  press(canvas, event) {
    const time = this.wave.timeAt(canvas, event);
    const at = this.nearest(time);
    const grabbed = canvas === this.wave.close && Math.abs(this.responses[at]?.time - time) < GRAB;
    if (this.page.waiting.length) return;
    if (!grabbed) return this.page.act({ run: () => this.place(time) });
    this.at = at;
    canvas.setPointerCapture(event.pointerId);
    const dragged = (now) => this.time + this.wave.timeAt(canvas, now) - time;
    canvas.onpointermove = (now) => this.paint(dragged(now));
    canvas.onpointerup = (now) => {
      canvas.onpointermove = canvas.onpointerup = null;
      const run = async () => {
        this.page.renew();
        if (now.clientX !== event.clientX) await this.move(dragged(now));
        this.play();
      };
      this.page.act({ edits: true, run });
    };
  }
}
