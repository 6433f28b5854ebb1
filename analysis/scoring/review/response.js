// A card for one written response.

import { Card } from "./card.js";
import { element, quoted } from "./parts.js";

export class ResponseCard extends Card {
  task = "A participant wrote this while recalling the words below. Which did they mean? If none, it is an intrusion.";
  prompt = "Or type to find a studied word, then Enter";
  /** After "+": the words chosen so far, and whether another will follow the next one. */
  words = [];
  more = false;

  draw() {
    const { before } = this.view;
    const shown = this.describe(before === null ? "First response" : `After ${quoted(before)}`);
    if (!this.more && !this.words.length) return shown;
    const parts = [...this.words.map((word) => word || "intrusion"), "…", ...(this.more ? ["…"] : [])];
    const next = this.more ? `its ${this.words.length ? "next" : "first"} word` : "its last word, or press + if more than one is left";
    return [...shown, element("p", "doubtful", `${parts.join(" + ")} Choose ${next}. Escape cancels.`)];
  }

  tools() {
    const add = { key: "+", label: "It holds several words", edits: true, run: () => (this.more = true) };
    const join = { key: "<", label: "Join to the response before", decides: true, run: () => this.settle({ action: "join" }) };
    return this.view.before === null ? [add] : [add, join];
  }

  cancel() {
    this.words = [];
    this.more = false;
  }

  choose(word) {
    if (!this.more) return this.settle({ action: "choose", words: [...this.words, word] });
    this.words.push(word);
    this.more = false;
    this.page.renew();
  }

  async settle(answer) {
    await this.save(answer, () => `→ ${this.response.score}`);
    await this.page.advance();
  }
}
