// A card for one recording. Either a word is selected, or the cursor marks a place for a new one.

import { element } from "./parts.js";
import { Waveform } from "./waveform.js";

const STEP = 0.01;
const GRAB = 0.05;
const colour = (word) => (word.doubtful ? "doubt" : word.checked ? "good" : "ink");

export class RecordingCard {
  wave = new Waveform();
  selected = -1;
  cursor = 0;

  constructor(page) {
    this.page = page;
    for (const canvas of [this.wave.whole, this.wave.close]) {
      canvas.onpointerdown = (event) => this.press(canvas, event);
      canvas.onmousedown = (event) => event.preventDefault(); // the keys stay with the text box
    }
  }

  get words() {
    return this.page.card.words;
  }

  get word() {
    return this.words[this.selected];
  }

  get time() {
    return this.word?.time ?? this.cursor;
  }

  get prompt() {
    return this.word ? "Or type what was said, then Enter" : "Type the word to add here, then Enter";
  }

  async open(card) {
    this.selected = Math.max(card.words.findIndex((word) => word.doubtful), 0);
    await this.wave.load(card);
    this.select(this.selected);
  }

  draw(card) {
    const chips = card.words.map((word, at) => {
      const state = word.doubtful ? "doubtful" : word.checked ? "checked" : "";
      const chip = this.page.button({ label: word.text, run: () => this.select(at) });
      chip.className = `${state} ${at === this.selected ? "chosen" : ""}`;
      return chip;
    });
    const verdict = this.word?.credit ? `credited as ${this.word.credit}` : "an intrusion";
    return [
      this.wave.whole,
      this.wave.close,
      element("div", "words", ...chips),
      element("p", "response", this.word?.text ?? "New word"),
      element("p", "note", `At ${this.time.toFixed(2)} s${this.word ? `, ${verdict}` : ""}`),
    ];
  }

  paint(time = this.time) {
    const others = this.words.filter((word) => word !== this.word);
    this.wave.draw([
      ...others.map((word) => ({ time: word.time, label: word.text, colour: colour(word) })),
      { time, label: this.word?.text ?? "new word", colour: "accent", bold: true },
    ]);
  }

  choices() {
    if (!this.word) return [{ key: "Enter", label: "Add nothing", run: () => this.onwards() }];
    const { credit, text, nearest } = this.word;
    const label = credit ? `Keep: ${credit}` : "Keep: intrusion";
    const guessed = credit && credit.toLowerCase() !== text.toLowerCase();
    return [
      { key: "Enter", label, run: () => this.pick(credit || text) },
      ...(guessed ? [{ key: "0", label: `As written: ${text}`, run: () => this.pick(text) }] : []),
      ...nearest.map((word, at) => ({ key: `${at + 1}`, label: word, run: () => this.pick(word) })),
    ];
  }

  tools() {
    const step = (by) => () => {
      const later = this.words.filter((word) => word.time <= this.cursor).length;
      const at = this.word ? this.selected + by : later - (by < 0);
      if (this.words[at]) this.select(at);
    };
    return [
      { key: "Space", label: "Play", run: () => this.play() },
      { key: "Shift+Space", label: "Play on", run: () => this.wave.play(this.time, this.wave.end) },
      { key: "↑", label: "Word before", run: step(-1) },
      { key: "↓", label: "Word after", run: step(1) },
      { key: "Shift+←", label: "Earlier", repeats: true, run: () => this.move(this.time - STEP) },
      { key: "Shift+→", label: "Later", repeats: true, run: () => this.move(this.time + STEP) },
      { key: "+", label: "Add a word", run: () => this.place(this.time + 0.5) },
      { key: "Delete", label: "Delete", run: () => this.remove() },
    ];
  }

  play() {
    const next = this.words.find((word) => word.time > this.time + 0.3)?.time ?? Infinity;
    this.wave.play(this.time - 0.1, Math.min(next, this.time + 1.5));
  }

  select(at) {
    this.selected = at;
    this.wave.show(this.time, true);
    this.play();
  }

  within(time) {
    const last = this.wave.end ?? Infinity;
    return Math.round(Math.min(Math.max(time, this.page.card.start, 0), last) * 1000) / 1000;
  }

  place(time) {
    this.selected = -1;
    this.cursor = this.within(time);
    this.wave.show(this.cursor);
    this.play();
  }

  /** Save the words with `changed` in place of the selected one, and select it. */
  async save(changed) {
    const words = [...this.words.filter((word) => word !== this.word), ...changed];
    await this.store(words.sort((a, b) => a.time - b.time));
    this.selected = words.indexOf(changed[0]);
  }

  store(words) {
    const bare = ({ time, text, confidence, checked }) => ({ time, text, confidence, checked });
    return this.page.save({ words: words.map(bare) });
  }

  enter(text) {
    return this.pick(text);
  }

  async pick(text) {
    const wasDoubtful = this.word?.doubtful;
    const unchanged = this.word && text === (this.word.credit || this.word.text);
    await this.save([{ ...this.word, time: this.time, text, checked: true }]);
    if (wasDoubtful || unchanged) await this.onwards();
  }

  async onwards() {
    const doubtful = this.words.findIndex((word) => word.doubtful);
    if (doubtful >= 0) return this.select(doubtful);
    if (!this.page.card.done) await this.store(this.words);
    await this.page.advance();
  }

  async move(time) {
    if (this.word) await this.save([{ ...this.word, time: this.within(time) }]);
    else this.cursor = this.within(time);
    this.wave.show(this.time);
  }

  async remove() {
    if (!this.word) return;
    this.cursor = this.time;
    await this.save([]);
  }

  /** A press on a word's line drags it. Anywhere else, it places the cursor. */
  press(canvas, event) {
    const time = this.wave.timeAt(canvas, event);
    const near = (word) => canvas === this.wave.close && Math.abs(word.time - time) < GRAB;
    const at = this.words.findIndex(near);
    if (!this.wave.sound) return;
    if (at < 0) return this.page.run(() => this.place(time));
    this.selected = at;
    canvas.setPointerCapture(event.pointerId);
    const dragged = (now) => this.word.time + this.wave.timeAt(canvas, now) - time;
    canvas.onpointermove = (now) => this.paint(dragged(now));
    canvas.onpointerup = (now) => {
      canvas.onpointermove = canvas.onpointerup = null;
      this.page.run(async () => {
        if (now.clientX !== event.clientX) await this.move(dragged(now));
        this.play();
      });
    };
  }
}
