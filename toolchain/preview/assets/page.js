// The gallery around the renderer. Users' text reaches the document only through `element` and
// `textContent`, so it is never read as markup.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const gallery = JSON.parse(byId("data").textContent);
  const theme = new CSSStyleSheet();
  theme.replaceSync(gallery.theme);

  function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children.filter(Boolean));
    return node;
  }

  // Navigation

  const address = (entry) =>
    "#" + [entry.group, entry.case].filter(Boolean).map((part) => encodeURIComponent(part.toWellFormed())).join("/");

  function link(entry, current, ...children) {
    const node = element("a", "", ...children);
    node.href = address(entry);
    if (current) node.setAttribute("aria-current", "page");
    return node;
  }

  function show() {
    const at = (other) => [address(other), address({ group: other.group })].includes(location.hash);
    const entry = gallery.entries.find(at) ?? gallery.entries[0];
    if (!entry) return;
    const groups = Map.groupBy(gallery.entries, (other) => other.group);
    const focused = document.activeElement.closest("nav");
    byId("groups").replaceChildren(
      ...[...groups].map(([group, [first]]) =>
        link(
          first,
          group === entry.group,
          first.contract?.title ?? group,
          first.contract && element("code", "", group),
        ),
      ),
    );
    const cases = groups.get(entry.group).filter((other) => other.case);
    byId("cases").replaceChildren(...cases.map((other) => link(other, other === entry, other.case)));
    focused?.querySelector("[aria-current]").focus();
    byId("groups").querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
    byId("name").textContent = entry.group;
    byId("meaning").textContent = entry.contract?.meaning ?? "";
    document.title = `${entry.group} · ${gallery.title}`;

    A2UI.setMarkdownRenderer(entry.plain ? undefined : renderMarkdown);
    document.body.classList.toggle("wide", Boolean(entry.contract?.sections.some(hasTable)));
    byId("screens").replaceChildren(
      ...(entry.before
        ? [screen("Before", entry.before, null), screen("After", entry.messages, entry.contract)]
        : [screen("", entry.messages, entry.contract)]),
    );
    byId("contract").replaceChildren(...(entry.contract ? contractParts(entry.contract) : []));
    byId("sent").classList.remove("filled");
    byId("action").replaceChildren(element("p", "hint", "Press a button to see what it would send."));
    dispatchEvent(new CustomEvent("shown", { detail: entry }));
  }

  // Screens

  const hasTable = (section) => section.table || section.sections.some(hasTable);

  // The basic catalog has no colours, so the theme finds each tone by its mark. A link leaves the gallery open.
  async function renderMarkdown(text) {
    let html = await A2UI.renderMarkdown(text);
    for (const [tone, mark] of Object.entries(gallery.marks)) {
      html = html.replace(new RegExp(`(?<=^<p>|, )${mark}(?=&nbsp;)(?![^<]*>)`, "g"), `<span class="${tone}">$&</span>`);
    }
    return html.replaceAll("<a href=", '<a target="_blank" rel="noopener noreferrer" href=');
  }

  function screen(caption, messages, contract) {
    const frame = element("div", "frame");
    const fault = (text) => frame.append(element("p", "fault", text));
    const report = (error) => fault(`The client reports: ${error.message}`);
    const onAction = (action) => showAction(masked(action, messages), contract);
    const processor = new A2UI.MessageProcessor(catalogs(messages), onAction);
    processor.onSurfaceCreated((surface) => surface.onError.subscribe(report));
    for (const message of structuredClone(messages)) {
      try {
        processor.processMessages([message]);
      } catch (error) {
        report(error);
      }
    }
    for (const surface of processor.model.surfacesMap.values()) {
      const components = surface.componentsModel;
      if (!components.get("root")) {
        fault(`The surface "${surface.id}" has no component with the id "root".`);
        continue;
      }
      try {
        // The renderer would follow a cycle until the tab froze.
        components.detectCycles({ maxDepth: Infinity });
      } catch (error) {
        report(error);
        continue;
      }
      for (const type of new Set([...components.values].map((component) => component.type))) {
        if (!A2UI.basicCatalog.components.has(type)) fault(`The basic catalog has no "${type}" to draw.`);
      }
      const view = Object.assign(document.createElement("a2ui-surface"), { surface });
      view.updateComplete.then(() => view.shadowRoot.adoptedStyleSheets.push(theme));
      frame.append(view);
    }
    if (!frame.hasChildNodes()) frame.append(element("p", "hint", "There is nothing to draw."));
    const figure = element("figure", "", caption && element("figcaption", "", caption), frame);
    return Object.assign(figure, { processor });
  }

  // The client compares catalog ids as strings, so the basic catalog is registered under each one in use.
  function catalogs(messages) {
    const { id, protocolVersion, components, functions } = A2UI.basicCatalog;
    const ids = new Set(messages.map((message) => message?.createSurface?.catalogId ?? id));
    return [...ids].map(
      (each) => new A2UI.Catalog(each, protocolVersion, [...components.values()], [...functions.values()]),
    );
  }

  // What was typed into an obscured field stays off the page, whoever made the messages.
  function masked(action, messages) {
    const components = messages.flatMap((message) => message?.updateComponents?.components ?? []);
    const secrets = components.filter((each) => each?.variant === "obscured").map((each) => `${each.value?.path}/`);
    const button = components.findLast((each) => each?.id === action.sourceComponentId);
    const context = { ...action.context };
    for (const [key, source] of Object.entries(button?.action?.event?.context ?? {})) {
      if (source?.path && secrets.some((path) => path.startsWith(`${source.path}/`))) context[key] = gallery.mask;
    }
    return { ...action, context };
  }

  function showAction(action, contract) {
    const intent = contract?.intents.find((other) => other.name === action.name);
    const argument = (parameter) =>
      row(parameter.name, parameter.key ? JSON.stringify(action.context[parameter.key]) : parameter.source);
    const close = element("button", "close", "Close");
    close.onclick = () => byId("sent").classList.remove("filled");
    byId("sent").classList.add("filled");
    byId("action").replaceChildren(
      element("pre", "", JSON.stringify({ version: "v0.9", action }, null, 2)),
      intent
        ? element("div", "bound", element("code", "call", intent.call), ...intent.parameters.map(argument))
        : "",
      close,
    );
    byId("sent").scrollIntoView({ block: "nearest" });
  }

  // The contract

  function row(name, type, note, meaning, keys = []) {
    const node = element(
      "div",
      "row",
      element("code", "", name),
      element(
        "span",
        "",
        element("code", "type", type),
        note && element("span", "note", note),
        ...keys.map((key) => element("span", "key", key)),
      ),
    );
    if (meaning) node.title = meaning;
    return node;
  }

  function sectionPart(section) {
    return element(
      "div",
      "part",
      element("h3", "", section.name, section.collection && element("span", "note", section.table ? "table" : "list")),
      section.meaning && element("p", "hint", section.meaning),
      ...section.fields.map((field) => row(field.name, field.type, field.role, field.meaning, field.keys)),
      ...section.sections.map(sectionPart),
    );
  }

  function intentPart(intent) {
    const cases = intent.is.length ? ` is ${intent.is.join(" or ")}` : "";
    return element(
      "div",
      "part",
      element("h3", "", intent.name, intent.when && element("span", "note", `when ${intent.when}${cases}`)),
      intent.meaning && element("p", "hint", intent.meaning),
      intent.confirm && element("p", "", element("span", "key", `confirm ${intent.confirm}`)),
      element("code", "call", intent.call),
      ...intent.parameters.map(({ name, type, source, meaning, keys }) => row(name, type, source, meaning, keys)),
    );
  }

  function contractParts({ sections, intents }) {
    const block = (heading, parts) => (parts.length ? element("section", "", element("h2", "", heading), ...parts) : "");
    return [block("Intents", intents.map(intentPart)), block("Data", sections.map(sectionPart))];
  }

  // Start

  function setDark(dark) {
    document.documentElement.className = dark ? "a2ui-dark" : "a2ui-light";
    byId("scheme").textContent = dark ? "Light" : "Dark";
    byId("scheme").onclick = () => setDark(!dark);
  }

  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => setDark(system.matches);
  setDark(system.matches);
  byId("title").textContent = gallery.title;
  byId("notices").querySelector("pre").textContent = gallery.notices;
  byId("licences").onclick = () => byId("notices").showModal();
  // The live preview replaces `gallery.entries` and calls `show`. At each `shown` event it may put a `screen` of its
  // own into #screens, and it plays later messages through that screen's `processor`.
  globalThis.Gallery = { gallery, element, screen, show };
  addEventListener("hashchange", show);
  show();
})();
