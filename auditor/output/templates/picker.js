
// Comparing any two models. Every figure and sentence was written beforehand, and is only looked up here.
const MOST_MATCHES = 6;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className ? { className } : {});
  made.append(...children);
  return made;
}

function link(address, ...children) {
  return Object.assign(element("a", "", ...children), { href: `#${address}` });
}

function badge({ call, sign, words }) {
  return element("span", `verdict ${call}`, Object.assign(element("span", "", sign), { ariaHidden: "true" }), ` ${words}`);
}

function table(className, header, rows) {
  const head = element("tr", "", ...header.map((text) => Object.assign(element("th", "", text), { scope: "col" })));
  const body = rows.map(([name, ...cells]) =>
    element("tr", "", element("th", "name", name), ...cells.map((cell) => element("td", "", ...[cell].flat()))),
  );
  const whole = element("table", className, element("thead", "", head), element("tbody", "", ...body));
  return Object.assign(element("div", "scroll", whole), { tabIndex: 0 });
}

class Picker {
  constructor(box) {
    this.box = box;
    this.benchmark = box.dataset.benchmark;
    this.inputs = [...box.querySelectorAll("input")];
    this.result = box.querySelector(".result");
    for (const input of this.inputs) {
      input.addEventListener("input", () => this.typed());
      input.addEventListener("keydown", (event) => {
        if (event.key === "Enter") input.nextElementSibling.querySelector("button")?.click();
      });
    }
    box.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
    box.hidden = false;
  }

  // Nothing is unpacked until a reader asks, so a large board opens as quickly as a small one.
  load() {
    return (this.loading ??= (async () => {
      const text = atob(this.box.dataset.packed);
      const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
      const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
      Object.assign(this, await new Response(stream).json());
      this.models.forEach((model, index) => (model.place = index + 1));
    })());
  }

  named(name) {
    return this.models.find((model) => model.name === name);
  }

  matching(query) {
    const exact = this.named(query) ?? this.named(query.trim()) ?? this.models[rankIn(query.trim(), this.models.length) - 1];
    if (exact) return [exact];
    const named = nameTest(query.trim());
    return query.trim() ? this.models.filter((model) => named(model.name)) : [];
  }

  address(models) {
    const names = models.map((model, index) => ["ab"[index], model.name]);
    return new URLSearchParams(this.benchmark ? [...names, ["on", this.benchmark]] : names).toString();
  }

  answer(models) {
    const [above, below] = [...models].sort((a, b) => a.place - b.place);
    const place = ((below.place - 1) * (below.place - 2)) / 2 + above.place - 1;
    const withNames = (text) => text.replace(/[\ue000\ue001]/g, (mark) => (mark === "\ue000" ? above : below).label);
    const part = (name) => this.parts[name].texts[this.parts[name].codes[place]]?.map(withNames);
    if (!part("finding")) return { above, below };
    const [call, sign, words, lead, said, heading] = part("finding");
    return { above, below, call, sign, words, lead, said, heading, interval: part("interval"), next: part("to_settle") };
  }

  async typed() {
    await Promise.all(pickers.map((picker) => picker.load()));
    const chosen = this.inputs.flatMap((input) => {
      const found = this.matching(input.value);
      this.suggest(input, found);
      return found.length === 1 ? found : [];
    });
    // All that is typed at one go is one step for Back.
    const address = chosen.length ? `#${this.address(chosen)}` : location.pathname + location.search;
    if (chosen.length || history.state?.typed) history[history.state?.typed ? "replaceState" : "pushState"]({ typed: true }, "", address);
    this.show(chosen);
  }

  suggest(input, found) {
    const offers = found.slice(0, found.length > 1 ? MOST_MATCHES : 0).map((model) => {
      const button = Object.assign(element("button", "", `${model.rank}. ${model.label}`), { type: "button" });
      button.addEventListener("click", () => {
        input.value = model.name;
        (this.inputs.find((other) => !other.value) ?? input).focus();
        this.typed();
      });
      return button;
    });
    if (found.length > MOST_MATCHES) offers.push(element("p", "", `${found.length - MOST_MATCHES} more match. Keep typing.`));
    if (!found.length && input.value.trim()) offers.push(element("p", "", `Nothing here matches "${input.value}".`));
    input.nextElementSibling.replaceChildren(...offers);
  }

  // A link's names must match exactly, or it could show another pair than its sender saw.
  follow(names) {
    this.fill(names);
    const absent = names.filter((name) => !this.named(name));
    if (absent.length) this.say(`This page has no model "${absent.join('" or "')}"${this.benchmark && ` on ${this.benchmark}`}.`);
    else this.show(names.map((name) => this.named(name)));
    this.box.scrollIntoView();
    (names.length === 1 && !absent.length ? this.inputs[1] : this.result.firstChild).focus({ preventScroll: true });
  }

  fill(names) {
    this.inputs.forEach((input, index) => {
      input.value = names[index] ?? "";
      input.nextElementSibling.replaceChildren();
    });
    this.result.replaceChildren();
  }

  say(text) {
    this.result.replaceChildren(Object.assign(element("p", "caution", text), { tabIndex: -1 }));
  }

  show(models) {
    if (!models.length) return this.result.replaceChildren();
    if (models[0] === models[1]) return this.say("That is the same model twice. Choose two different ones.");
    const card = element("article", "card", ...(models.length === 1 ? this.one(models[0]) : this.two(models)));
    const copy = Object.assign(element("button", "", "Copy link"), { type: "button" });
    copy.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(copy.nextElementSibling.href);
        copy.textContent = "Copied";
      } catch {
        copy.textContent = "Copy it from the address bar";
      }
    });
    card.append(element("p", "share", copy, " ", link(this.address(models), "Link to this")));
    this.result.replaceChildren(Object.assign(card, { tabIndex: -1 }));
  }

  one(model) {
    const rows = pickers.map((picker) => {
      const own = picker.named(model.name);
      const name = pickers.length > 1 ? picker.benchmark : model.label;
      return own ? [link(picker.address([own]), name), own.score, own.rank, own.could_be] : [name, "not listed", "", ""];
    });
    const notes = new Set(pickers.map((picker) => picker.named(model.name)?.note).filter(Boolean));
    return [
      element("header", "", element("h4", "", model.label)),
      table("across", [pickers.length > 1 ? "Benchmark" : "Model", this.box.dataset.score, "Rank", "Rank could be"], rows),
      ...[...notes, "Choose another above, to compare the two."].map((text) => element("p", "note", text)),
    ];
  }

  two(models) {
    const answer = this.answer(models);
    const { above, below } = answer;
    const soft = (text) => element("span", "soft", text);
    const heading = element("h4", "", soft(`${above.rank}.`), ` ${above.label} `, soft(`against ${below.rank}.`), ` ${below.label}`);
    if (!answer.call) return [element("header", "", heading), element("p", "said", this.box.querySelector(".left-out").textContent)];
    const more = element("div", "more");
    const markup = this.more[`${above.place} ${below.place}`];
    if (markup === undefined) more.append(this.box.querySelector("template").content.cloneNode(true));
    else more.innerHTML = markup;
    const next = answer.next.map((line) => element("li", "", line));
    return [
      element("header", "", heading, badge(answer)),
      element("p", "said", answer.said),
      ...answer.interval.map((line) => element("p", "interval", line)),
      table("scores", ["Model", this.box.dataset.score, "Rank", "Rank could be"], [above, below].map((m) => [m.label, m.score, m.rank, m.could_be])),
      ...[above.note, below.note].filter(Boolean).map((text) => element("p", "note", text)),
      ...(next.length ? [element("h5", "", answer.heading), element("ul", "next", ...next)] : []),
      ...(pickers.length > 1 ? this.everywhere(models) : []),
      more,
    ];
  }

  everywhere(models) {
    const rows = pickers.map((picker) => {
      const both = models.map((model) => picker.named(model.name));
      const answer = both.every(Boolean) ? picker.answer(both) : {};
      if (!answer.call) return [picker.benchmark, "not compared", ""];
      return [link(picker.address(both), picker.benchmark), answer.above.label, [`${answer.lead} `, badge(answer)]];
    });
    return [element("h5", "", "On every benchmark"), table("across", ["Benchmark", "Ranks higher", "Its lead"], rows)];
  }
}

const pickers = [...document.querySelectorAll(".picker")].map((box) => new Picker(box));

// Back restores a place on the page as it was before a comparison opened, so closing one must not shift it.
function closeAll() {
  const style = document.documentElement.style;
  style.overflowAnchor = "none";
  pickers.forEach((picker) => picker.fill([]));
  requestAnimationFrame(() => setTimeout(() => (style.overflowAnchor = "")));
}

// The address holds what is compared, so a link, a reload and Back all come through here.
async function route() {
  const hash = location.hash.slice(1);
  const given = new URLSearchParams(hash);
  const notice = document.getElementById("absent");
  notice.hidden = true;
  if (!hash) closeAll();
  if (!given.has("a") && (!hash.startsWith("pair-") || document.getElementById(hash))) return;
  await Promise.all(pickers.map((picker) => picker.load()));
  if (hash !== location.hash.slice(1)) return;
  const chosen = given.has("a")
    ? pickers.find((picker) => !given.has("on") || picker.benchmark === given.get("on"))
    : pickers.find((picker) => hash in picker.anchors);
  closeAll();
  if (!chosen) {
    notice.hidden = false;
    return notice.focus();
  }
  const names = given.has("a") ? [given.get("a"), given.get("b")] : chosen.anchors[hash].map((rank) => chosen.models[rank - 1].name);
  chosen.follow(names.filter((name) => name !== null));
}

addEventListener("hashchange", route);
// A link to the present address changes nothing in it, yet must lead there.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.href === location.href) route();
});
route();
