// Puts live screens into the gallery. The server sends news, and this script plays the A2UI messages in it.
// Users' text reaches the document only through the gallery's `element`, so it is never read as markup.
(() => {
  "use strict";
  const { gallery, element, screen, show } = Gallery;
  const byId = (id) => document.getElementById(id);
  const style = new CSSStyleSheet();
  style.replaceSync(LIVE_STYLE);
  document.adoptedStyleSheets.push(style);

  let news = { busy: "Connecting", problems: [], views: {}, plugins: {} };
  let cases = [];
  let entry = null;
  let ended = false;
  let waiting = 0;
  // What the last request came to: a heading, and perhaps diagnostics.
  let answer = null;
  // Each view's screen stays alive while another is shown, so that what was typed into it is kept.
  const screens = new Map();

  const plugin = () => news.plugins[news.views[entry?.group]?.plugin];
  const make = (tag, properties, ...children) => Object.assign(element(tag, "", ...children), properties);
  const button = (text, onclick, title = "") => make("button", { type: "button", onclick, title }, text);
  const labelled = (text, control) => element("label", "", element("span", "", text), control);

  // Redraws a part only when what it shows has changed, so that focus and typing survive other news.
  function redraw(node, shown, children) {
    const key = JSON.stringify(shown);
    if (node.drawnFrom !== key) node.replaceChildren(...children().filter(Boolean));
    node.drawnFrom = key;
  }

  // Requests

  // The requests of a page go one at a time, so that the guest gets them in the order of the presses.
  let queue = Promise.resolve();

  function request(verb, fields = {}, view = entry.group) {
    const body = JSON.stringify({ view, ...fields });
    waiting += 1;
    answer = null;
    draw();
    queue = queue.then(async () => {
      const reply = await fetch(verb, { method: "POST", body })
        .then((response) => response.json())
        .catch(() => ({ refused: [{ message: "the preview did not answer; see its terminal" }] }));
      waiting -= 1;
      if (reply.refused) answer = { tone: "bad", heading: "Not done", diagnostics: reply.refused };
      draw();
      return reply;
    });
    return queue;
  }

  // Notices

  function diagnostic({ code, message, file, line, subject, expected, observed, notes = [], help }) {
    const detail = (label, text) => text && !message.includes(text) && element("p", "hint", `${label}: ${text}`);
    const place = [file && (line ? `${file}:${line}` : file), subject].filter(Boolean).join("  ");
    // Names stand between backticks.
    const marked = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
    return element(
      "div",
      "live-diagnostic",
      element("p", "", ...marked(message), code && element("span", "note", code)),
      place && element("code", "hint", place),
      detail("expected", expected),
      detail("observed", observed),
      notes.length && element("pre", "", notes.join("\n")),
      help && element("p", "hint", "help: ", ...marked(help)),
    );
  }

  function notice({ tone, heading, diagnostics = [] }) {
    return element("div", `live-notice ${tone}`, element("strong", "", heading), ...diagnostics.map(diagnostic));
  }

  function standingNotices() {
    const view = news.views[entry?.group];
    const problems = new Set(news.problems.map(({ message }) => message));
    const faults = view?.faults.filter(({ message }) => !problems.has(message)) ?? [];
    const whyNotLive = { tone: "plain", heading: "Not live. These are its saved cases.", diagnostics: faults };
    const whyOld = { tone: "bad", heading: "The bundle has a mistake. Its last good parts run.", diagnostics: faults };
    return [
      ended && { tone: "bad", heading: "The preview has ended. Start it again, and open the address that it prints." },
      news.problems.length && { tone: "bad", heading: "The project has a mistake.", diagnostics: news.problems },
      faults.length && (view.plugin ? whyOld : whyNotLive),
      entry?.live && view.reasons.length && { tone: "bad", heading: "The guest gave no data for this view.", diagnostics: view.reasons },
      news.busy && !entry?.live && { tone: "plain", heading: `${news.busy}…` },
    ].filter(Boolean);
  }

  const OUTCOMES = {
    error: "returned an error",
    invalid: "was refused, and the guest was not called",
    denied: "was denied a permission",
    trap: "trapped, so the guest has lost its state. Undo brings it back",
    unexpected: "and met a surprise",
  };

  function lastNotice() {
    const { title, outcome, reasons } = plugin().activity.at(-1);
    const heading = `${title} ${OUTCOMES[outcome] ?? `ended as ${outcome}`}`;
    return answer ?? (outcome === "ok" || waiting ? null : { tone: "bad", heading, diagnostics: reasons });
  }

  // The bar above a live screen

  const status = make("span", { className: "live-status", role: "status" });
  const start = make("select", { onchange: () => request("restart", { scenario: start.value }) });
  const undo = button("Undo", () => request("undo"), "Take back the last press or call");
  const restart = button("Restart", () => request("restart", { scenario: start.value }), "Forget every press and call");
  const caseName = make("input", { placeholder: "Name of a new case", ariaLabel: "Name of a new case", required: true });
  const keeper = make("form", { onsubmit: keep }, caseName, element("button", "", "Keep as case"));
  const bar = element("div", "live-bar", status, labelled("Start from", start), undo, restart, keeper);

  async function keep(event) {
    event.preventDefault();
    const { done } = await request("keep", { name: caseName.value.trim() });
    if (!done) return;
    caseName.value = "";
    answer = { tone: "good", heading: `Kept as ${done}` };
    draw();
  }

  function drawBar({ scenario, scenarios, steps }) {
    const busy = news.busy || (waiting && "Calling");
    status.textContent = ended ? "Ended" : busy ? `${busy}…` : "Live";
    status.dataset.state = ended ? "ended" : busy ? "busy" : "live";
    redraw(start, scenarios, () => [new Option("nothing", ""), ...scenarios.map((name) => new Option(name, name))]);
    if (!waiting) start.value = scenario;
    start.parentNode.hidden = !scenarios.length;
    undo.disabled = !steps;
  }

  // The panel beside it

  const exported = make("select", { ariaLabel: "Export", onchange: draw });
  const parameters = element("div", "live-parameters");
  const caller = make("form", { onsubmit: call }, element("div", "live-pick", exported, element("button", "", "Call")), parameters);
  const activity = make("ol", { className: "live-activity", ariaLabel: "Activity" });
  const callSection = element("section", "", element("h2", "", "Call as the host"), caller);
  const panel = make("div", { id: "live-panel" }, callSection, element("section", "", element("h2", "", "Activity"), activity));

  function call(event) {
    event.preventDefault();
    const texts = [...parameters.querySelectorAll("input, select")].map((control) => control.value);
    request("call", { export: exported.value, arguments: texts });
  }

  function parameter({ name, type, choices, sample }) {
    const control = choices
      ? element("select", "", ...choices.map((choice) => new Option(choice)))
      : make("input", { value: sample, placeholder: type, spellcheck: false, autocomplete: "off" });
    return Object.assign(labelled(name, control), { title: type });
  }

  function step({ title, outcome, returned, reasons, events, log }) {
    const line = (label, text) => text && element("p", "hint", `${label} `, element("code", "", text));
    return element(
      "li",
      outcome === "ok" ? "good" : "bad",
      element("p", "", element("code", "", title), element("span", "live-outcome", outcome)),
      line("returned", returned),
      line("reason", reasons[0]?.message),
      line("changed", events.join(", ")),
      ...log.map((text) => line("logged", text)),
    );
  }

  function drawPanel({ calls, activity: steps }) {
    const group = (label, pressed) => {
      const options = calls.filter((each) => each.pressed === pressed).map((each) => new Option(each.name, each.export));
      return options.length && make("optgroup", { label }, ...options);
    };
    callSection.hidden = !calls.length;
    redraw(exported, calls, () => [group("Called by no button", false), group("Called by a button", true)]);
    const chosen = calls.find((each) => each.export === exported.value);
    redraw(parameters, chosen, () => chosen?.parameters.map(parameter) ?? []);
    redraw(activity, steps, () => steps.map(step).reverse());
  }

  // The page

  const standing = make("div", { id: "live-standing", role: "alert" });
  const last = make("div", { id: "live-last", role: "alert" });
  const liveTab = make("a", { id: "live-tab" }, "Live");
  byId("screens").before(standing, bar);
  byId("screens").after(last);
  byId("contract").before(panel);

  function draw() {
    const notices = standingNotices();
    redraw(standing, notices, () => notices.map(notice));
    const isLive = Boolean(entry?.live);
    document.body.classList.toggle("live", isLive);
    const latest = isLive && lastNotice();
    redraw(last, latest, () => [latest && notice(latest)]);
    if (!isLive) return;
    drawBar(plugin());
    drawPanel(plugin());
    const figure = screens.get(entry.group);
    figure?.classList.toggle("live-old", ended || news.views[entry.group].reasons.length > 0);
    if (!figure?.isConnected) byId("screens").replaceChildren(figure ?? "");
  }

  addEventListener("shown", ({ detail }) => {
    if (entry?.group !== detail.group) answer = null;
    entry = detail;
    if (plugin()) {
      liveTab.href = `#${encodeURIComponent(entry.group)}`;
      liveTab.ariaCurrent = entry.live ? "page" : null;
      byId("cases").prepend(liveTab);
    }
    draw();
  });

  function play(id, messages) {
    if (messages.some((message) => message.createSurface)) {
      const figure = screen("", messages, cases.find(({ group }) => group === id)?.contract);
      const surface = figure.processor.model.surfacesMap.get(id);
      surface.onAction.subscribe((action) => void request("press", { action }, id));
      screens.set(id, figure);
    } else if (messages.length) {
      screens.get(id).processor.processMessages(messages);
    }
  }

  // A live screen is the first entry of its surface, and has no case in its address.
  function entries() {
    return [...Map.groupBy(cases, ({ group }) => group)].flatMap(([id, own]) =>
      news.views[id]?.plugin
        ? [{ ...own[0], case: "", messages: [], live: true }, ...own.filter((each) => each.case)]
        : own,
    );
  }

  const source = new EventSource("news");
  source.onmessage = ({ data }) => {
    const liveViews = () => Object.keys(news.views).filter((id) => news.views[id].plugin).join();
    const wereLive = liveViews();
    news = JSON.parse(data);
    ended = false;
    cases = news.entries ?? cases;
    for (const [id, { messages }] of Object.entries(news.views)) {
      if (messages) play(id, messages);
      else screens.delete(id);
    }
    if (news.entries || wereLive !== liveViews()) {
      gallery.entries = entries();
      entry &&= { group: entry.group };
      show();
    }
    draw();
  };
  source.onerror = () => {
    source.close();
    ended = true;
    draw();
  };
  draw();
})();
