// A card for one written response.

import { completions, element } from "./parts.js";

const REASONS = {
  tie: "It can be read in more than one way.",
  typo: "It is probably a misspelling.",
  sound: "It sounds like a word that was shown.",
  homophone: "It is a real word that sounds like a studied one.",
  near_sound: "It sounds nearly like a studied word.",
  unclear: "It was not clear enough to tell from a studied word.",
  near_miss: "It is close to a studied word, but could be another.",
  inflection: "It is another form of a studied word.",
  beginning: "It is the beginning of a studied word.",
  unfinished: "Time ran out while it was being typed.",
  part: "Part of it matches a studied item.",
  joined: "It was typed in parts.",
};

const named = (items) => items.map((item) => item || "intrusion").join(" + ");

export class ResponseCard {
  prompt = "Or type to find a studied word, then Enter";
  parts = [];

  constructor(page) {
    this.page = page;
  }

  draw(card) {
    const { decided } = card;
    const reason = card.prior ? "It may be from an earlier list." : REASONS[card.method];
    const verdict = decided && (decided.joined ? "joined to the one before" : named(decided.items));
    return [
      element("p", "note", card.before === null ? "First response" : `After “${card.before}”`),
      element("p", "response", card.text),
      this.parts.length
        ? element("p", "doubtful", `${named(this.parts)} + …`)
        : decided
          ? element("p", "checked", `Settled: ${verdict}`)
          : element("p", "note", reason ?? "The scorer was unsure."),
    ];
  }

  choices(card) {
    const kept = card.decided ?? { items: card.proposed };
    const label = kept.joined ? "joined" : named(kept.items);
    return [
      { key: "Enter", label: `Keep: ${label}`, run: () => this.page.settle(kept) },
      ...card.nearest.map((word, at) => ({ key: `${at + 1}`, label: word, run: () => this.pick(word) })),
      { key: "0", label: "Intrusion", run: () => this.pick("") },
    ];
  }

  tools(card) {
    const several = { key: "+", label: "Several words: before each but the last", run: () => this.hold() };
    const join = {
      key: "<",
      label: "Join to the response before",
      run: () => this.page.settle({ joined: true }),
    };
    return card.before === null ? [several] : [several, join];
  }

  hold() {
    this.more = true;
    this.page.tell("Choose a word; another will follow it.");
  }

  enter(text, card) {
    const [word] = completions(card.studied, text);
    if (word === undefined) throw new Error(`No studied word has “${text}” in it.`);
    return this.pick(word);
  }

  pick(word) {
    if (!this.more) return this.page.settle({ items: [...this.parts, word] });
    this.parts.push(word);
    this.more = false;
  }
}
