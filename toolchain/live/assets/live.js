// Puts live screens into the gallery. The server sends news, and this script plays the A2UI messages in it.
// Users' text reaches the document only through the gallery's `element`, so it is never read as markup.
(() => {
  "use strict";
  const { gallery, element, address, screen, show } = Gallery;
  const byId = (id) => document.getElementById(id);
  const style = new CSSStyleSheet();
  style.replaceSync(LIVE_STYLE);
  document.adoptedStyleSheets.push(style);

  let news = { busy: "Connecting", problems: [], views: {}, plugins: {} };
  let cases = [];
  let entry = null;
  let shownAt = null;
  let ended = false;
  let waiting = 0;
  // What the last request came to: a heading, and perhaps diagnostics.
  let answer = null;
  let isDismissed = false;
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

  function request(verb, fields = {}, view = entry?.group) {
    const body = JSON.stringify({ view, ...fields });
    waiting += 1;
    answer = null;
    isDismissed = false;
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

  // In a diagnostic, names stand between backticks.
  const marked = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

  function diagnostic({ code, message, file, line, subject, expected, observed, notes = [], help }) {
    const detail = (label, text) => text && !message.includes(text) && element("p", "hint", `${label}: ${text}`);
    const place = [file && (line ? `${file}:${line}` : file), subject].filter(Boolean).join("  ");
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

  function notice({ tone, heading, diagnostics = [] }, control) {
    const head = element("div", "live-heading", element("strong", "", heading), control);
    return element("div", `live-notice ${tone}`, head, ...diagnostics.map(diagnostic));
  }

  const adopter = () => button("Adopt", () => request("adopt"), "Write the edited JSON into the models");

  function standingNotices() {
    const { plugin, faults = [], reasons = [] } = news.views[entry?.group] ?? {};
    const bad = (heading, diagnostics) => ({ tone: "bad", heading, diagnostics });
    const plain = (heading, diagnostics) => ({ tone: "plain", heading, diagnostics });
    if (ended) return [bad("The preview has ended. Start it again, and open the address that it prints.")];
    const problems = new Set(news.problems.map(({ message }) => message));
    const own = faults.filter(({ message }) => !problems.has(message));
    return [
      problems.size && { ...bad("The project does not build as it is saved.", news.problems), adoptable: news.adoptable },
      own.length && plugin && bad("The bundle has a mistake, and runs without that change.", own),
      own.length && !plugin && plain("This surface is not live. You can still see its cases.", own),
      reasons.length && entry.live && bad("The guest gave no data for this view.", reasons),
      news.busy && !entry?.live && plain(`${news.busy}…`),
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
    if (answer || waiting || !entry?.live) return answer;
    const { title, outcome, reasons } = plugin().activity.at(-1);
    const heading = `${title} ${OUTCOMES[outcome] ?? `ended as ${outcome}`}`;
    return outcome === "ok" || isDismissed ? null : { tone: "bad", heading, diagnostics: reasons };
  }

  function dismiss() {
    answer = null;
    isDismissed = true;
    draw();
  }

  // The bar above a live screen

  const status = make("span", { className: "live-status", role: "status" });
  const start = make("select", { onchange: () => request("restart", { scenario: start.value }) });
  const undo = button("Undo", () => request("undo"), "Take back the last press or call");
  const restart = button("Restart", () => request("restart", { scenario: start.value }), "Forget every press and call");
  const bar = element("div", "live-bar", status, labelled("Start from", start), undo, restart);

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

  const section = (heading, content) => element("section", "", element("h2", "", heading), content);
  const withButton = (control, text) => element("div", "live-pick", control, element("button", "", text));
  const exported = make("select", { ariaLabel: "Export", onchange: draw });
  const parameters = element("div", "live-parameters");
  const caller = section("Call as the host", make("form", { onsubmit: call }, withButton(exported, "Call"), parameters));
  const caseName = make("input", { placeholder: "its name", ariaLabel: "Name of the case", required: true });
  const keeper = section("Keep this screen as a case", make("form", { onsubmit: keep }, withButton(caseName, "Keep")));
  const activity = make("ol", { className: "live-activity", ariaLabel: "Activity", tabIndex: 0 });
  const panel = make("div", { id: "live-panel" }, caller, section("Activity", activity), keeper);

  async function keep(event) {
    event.preventDefault();
    const { done } = await request("keep", { name: caseName.value.trim() });
    if (!done) return;
    caseName.value = "";
    answer = { tone: "good", heading: `Kept as ${done}` };
    draw();
  }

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

  function step({ title, outcome, sent, returned, reasons, events, log }) {
    const line = (label, text) => text && element("p", "hint", `${label} `, element("code", "", text));
    return element(
      "li",
      outcome === "ok" ? "good" : "bad",
      element("p", "", element("code", "", title), element("span", "live-outcome", outcome)),
      line("sent", sent),
      line("returned", returned),
      !returned && reasons.length && element("p", "hint", ...marked(reasons[0].message)),
      line("changed", events.join(", ")),
      ...log.map((text) => line("logged", text)),
    );
  }

  function drawPanel({ calls, activity: steps }) {
    const group = (label, pressed) => {
      const options = calls.filter((each) => each.pressed === pressed).map((each) => new Option(each.name, each.export));
      return options.length && make("optgroup", { label }, ...options);
    };
    caller.hidden = !calls.length;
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
    redraw(standing, notices, () => notices.map((each) => notice(each, each.adoptable && adopter())));
    const isLive = Boolean(entry?.live);
    document.body.classList.toggle("live", isLive);
    document.body.classList.toggle("live-empty", !cases.length);
    const latest = lastNotice();
    redraw(last, latest, () => [latest && notice(latest, button("Dismiss", dismiss))]);
    if (!isLive) return;
    drawBar(plugin());
    drawPanel(plugin());
    const figure = screens.get(entry.group);
    figure?.classList.toggle("live-old", ended || news.views[entry.group].reasons.length > 0);
    if (!figure?.isConnected) byId("screens").replaceChildren(figure ?? "");
  }

  // The gallery has shown the new address by now. If that names nothing, it sent no `shown` event.
  addEventListener("hashchange", () => {
    if (shownAt !== location.hash) entry = shownAt = null;
    answer = null;
    draw();
  });

  addEventListener("shown", ({ detail }) => {
    entry = detail;
    shownAt = location.hash;
    if (plugin()) {
      liveTab.href = address({ group: entry.group });
      liveTab.ariaCurrent = entry.live ? "page" : null;
      byId("cases").prepend(liveTab);
    }
    draw();
  });

  // Lists the forms that a person is in: that of the focused input, and that of an open dialog.
  function formsInUse(figure) {
    const root = figure.querySelector("a2ui-surface")?.shadowRoot;
    return [...(root?.querySelectorAll(":focus-within, .a2ui-modal-content *") ?? [])].flatMap(({ context }) => {
      const path = context?.componentModel.properties.value?.path;
      return path ? [context.dataContext.resolvePath(path).split("/draft/")[0]] : [];
    });
  }

  function update(id, messages, moves) {
    const figure = screens.get(id);
    const isWithin = (path, outer) => `${path}/`.startsWith(outer === "/" ? outer : `${outer}/`);
    const isWritten = (form) => messages.some(({ updateDataModel }) => isWithin(form, updateDataModel.path));
    const staysPut = (form) => moves.some(({ source, target }) => source === target && isWithin(source, form));
    // The focus and a dialog stay at their place in a list, where the next key would go to another row.
    if (formsInUse(figure).some((form) => isWritten(form) && !staysPut(form))) {
      Access.closeDialogs();
      Access.focused().blur();
    }
    const model = figure.processor.model.getSurface(id).dataModel;
    const held = moves.map(({ source }) => structuredClone(model.get(source)));
    figure.processor.processMessages(messages);
    moves.forEach(({ target }, index) => {
      if (JSON.stringify(model.get(target)) !== JSON.stringify(held[index])) model.set(target, held[index]);
    });
  }

  function play(id, messages, moves) {
    if (messages.some((message) => message.createSurface)) {
      const figure = screen("", messages, cases.find(({ group }) => group === id)?.contract);
      const surface = figure.processor.model.surfacesMap.get(id);
      surface.onAction.subscribe((action) => {
        // Activity takes the place of the gallery's Action panel, which must not rise over the screen.
        byId("sent").classList.remove("filled");
        // An open dialog would hide the answer, and pass to the next row if the press removes its own.
        Access.closeDialogs();
        request("press", { action }, id);
      });
      screens.set(id, figure);
    } else if (messages.length) {
      update(id, messages, moves);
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

  function showAgain() {
    gallery.entries = entries();
    entry = null;
    show();
  }

  // A new screen is empty for a moment, and would lose the reader's place if the page shrank with it.
  function keepingPlace(change) {
    const scrolled = [document.scrollingElement, document.querySelector("main")].map((node) => [node, node.scrollTop]);
    const { style, offsetHeight } = byId("screens");
    const before = byId("screens").firstChild;
    change();
    if (byId("screens").firstChild !== before) {
      style.minHeight = `${offsetHeight}px`;
      setTimeout(() => (style.minHeight = ""), 300);
    }
    for (const [node, top] of scrolled) node.scrollTop = top;
  }

  function take(latest) {
    const liveViews = () => Object.keys(news.views).filter((id) => news.views[id].plugin).join();
    const wereLive = liveViews();
    news = latest;
    cases = news.entries ?? cases;
    for (const [id, { messages, moves }] of Object.entries(news.views)) {
      if (messages) play(id, messages, moves);
      else screens.delete(id);
    }
    if (news.entries || wereLive !== liveViews()) showAgain();
    draw();
  }

  const source = new EventSource("news");
  source.onmessage = ({ data }) => keepingPlace(() => take(JSON.parse(data)));
  source.onerror = () => {
    source.close();
    ended = true;
    draw();
  };
  draw();
})();
