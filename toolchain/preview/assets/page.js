// The gallery around the renderer. Users' text reaches the document only through `element` and
// `textContent`, so it is never read as markup.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const gallery = JSON.parse(byId("data").textContent);
  // An entry gives its contract and its messages as indexes, because many entries have the same ones.
  const shared = JSON.parse(byId("shared").textContent);
  for (const entry of gallery.entries) {
    entry.contract = shared[entry.contract];
    entry.messages = entry.messages.map((index) => shared[index]);
    entry.before &&= entry.before.map((index) => shared[index]);
  }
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

  function link(href, current, ...children) {
    const node = Object.assign(element("a", "", ...children), { href });
    if (current) node.setAttribute("aria-current", "page");
    return node;
  }

  const firstCases = () => [...Map.groupBy(gallery.entries, (entry) => entry.group).values()].map(([first]) => first);

  function decoded(part) {
    try {
      return decodeURIComponent(part);
    } catch {
      return part;
    }
  }

  // An address is #SURFACE/CASE. In a comparison a third part counts the changes, and no address is their list.
  function show() {
    const [named, name, step] = location.hash.slice(1).split("/").map(decoded);
    const group = named || (gallery.comparison ? "" : (gallery.entries[0]?.group ?? ""));
    const cases = gallery.entries.filter((other) => other.group.toWellFormed() === group.toWellFormed());
    const entry = cases.find((other) => !name || other.case.toWellFormed() === name);
    const isList = Boolean(gallery.comparison && !group);
    showNavigation(group, cases, entry);
    byId("name").textContent = isList ? `What changed since ${gallery.comparison.ref}` : group || gallery.title;
    byId("meaning").textContent = cases[0]?.contract?.meaning ?? "";
    document.title = `${byId("name").textContent} · ${gallery.title}`;
    document.body.classList.toggle("bare", !entry);
    document.body.classList.toggle("compared", Boolean(entry?.before));
    document.body.classList.toggle("wide", Boolean(entry?.before || entry?.contract?.sections.some(hasTable)));
    placeAction();
    byId("steps").replaceChildren();
    byId("contract").replaceChildren(...(entry?.contract ? contractParts(entry.contract) : []));
    clearAction();
    if (entry) showEntry(entry, Number(step));
    else byId("screens").replaceChildren(isList ? Changes.list() : missing(group, name, cases));
    dispatchEvent(new CustomEvent("shown", { detail: entry ?? { group } }));
  }

  function showNavigation(group, cases, entry) {
    const focused = document.activeElement.closest("nav");
    const groups = firstCases().map((first) => {
      const id = first.contract && element("code", "", first.group);
      return link(address(first), first.group === group, first.contract?.title ?? first.group, id);
    });
    byId("groups").replaceChildren(gallery.comparison ? link("#", !group, "What changed") : "", ...groups);
    const named = cases.filter((other) => other.case);
    byId("cases").replaceChildren(...named.map((other) => link(address(other), other === entry, other.case)));
    focused?.querySelector("[aria-current]")?.focus();
    byId("groups").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function showEntry(entry, step) {
    A2UI.setMarkdownRenderer(entry.plain ? undefined : renderMarkdown);
    const figures = entry.before
      ? [screen("Before", entry.before, null), screen("After", entry.messages, entry.contract)]
      : [screen("", entry.messages, entry.contract, entry.parts)];
    byId("screens").replaceChildren(...figures);
    if (entry.before) byId("steps").append(Changes.steps(entry, figures, step));
  }

  function missing(group, name, cases) {
    const absent = cases.length ? `The surface “${group}” has no case “${name}”` : `There is no surface “${group}”`;
    const where = gallery.comparison ? "among those that changed" : "in this gallery";
    const isEmpty = !gallery.entries.length && !gallery.comparison;
    const note = element("p", "", isEmpty ? "There is no surface to show yet." : `${absent} ${where}.`);
    note.role = "alert";
    const offered = cases.length ? cases : firstCases();
    const links = offered.map((other) => link(address(other), false, (cases.length && other.case) || other.group));
    return element("div", "frame missing", note, links.length && element("p", "chips", "Go to", ...links));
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

  function screen(caption, messages, contract, parts) {
    const frame = element("div", "frame");
    const fault = (text) => frame.append(element("p", "fault", text));
    const report = (error) => fault(`The client reports: ${error.message}`);
    const onAction = (action) => showAction(masked(action, messages), contract);
    const processor = new A2UI.MessageProcessor(catalogs(messages), onAction);
    // A check on an input that holds nothing yet fails for want of its argument, and that is no fault.
    const onError = (error) => /"received": "undefined"/.test(error.message) || report(error);
    processor.onSurfaceCreated((surface) => surface.onError.subscribe(onError));
    for (const [index, message] of structuredClone(messages).entries()) {
      try {
        processor.processMessages([message]);
        parts?.[index].forEach((found, position) => {
          const { surfaceId, components } = message.updateComponents;
          A2UI.partsOf.set(processor.model.getSurface(surfaceId).componentsModel.get(components[position].id), found);
        });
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
        if (!surface.defaultCatalog.components.has(type)) fault(`The catalog has no "${type}" to draw.`);
      }
      const view = Object.assign(document.createElement("a2ui-surface"), { surface });
      view.updateComplete.then(() => {
        view.shadowRoot.adoptedStyleSheets.push(theme);
        Access.watch(view);
      });
      frame.append(view);
    }
    if (!frame.hasChildNodes()) frame.append(element("p", "hint", "There is nothing to draw."));
    const figure = element("figure", "", caption && element("figcaption", "", caption), frame);
    return Object.assign(figure, { processor });
  }

  const componentsIn = (messages) => messages.flatMap((message) => message?.updateComponents?.components ?? []);

  // The client compares catalog ids as strings, so the basic catalog is registered under each other one in use.
  function catalogs(messages) {
    const { basicCatalog, Catalog } = A2UI;
    const ids = new Set(messages.map((message) => message?.createSurface?.catalogId ?? basicCatalog.id));
    return [...ids].map((catalogId) =>
      catalogId === gallery.catalog?.catalogId
        ? A2UI.customCatalog(Catalog, basicCatalog, gallery.catalog, (api) => implement(api, componentsIn(messages)))
        : basicCatalog.copyWith({ catalogId }),
    );
  }

  // A custom type is drawn as the basic one of its name, if that takes each of its uses.
  function implement({ name, schema }, components) {
    const basic = A2UI.basicCatalog.components.get(name);
    const uses = components.filter((each) => each?.component === name);
    const fits = basic && uses.every(({ id, component, ...props }) => basic.schema.safeParse(props).success);
    return { ...(fits ? basic : A2UI.placeholder), name, schema };
  }

  // What was typed into an obscured field stays off the page, whoever made the messages.
  function masked(action, messages) {
    const components = componentsIn(messages);
    const secrets = components.filter((each) => each?.variant === "obscured").map((each) => `${each.value?.path}/`);
    const button = components.findLast((each) => each?.id === action.sourceComponentId);
    const context = { ...action.context };
    for (const [key, source] of Object.entries(button?.action?.event?.context ?? {})) {
      if (source?.path && secrets.some((path) => path.startsWith(`${source.path}/`))) context[key] = gallery.mask;
    }
    return { ...action, context };
  }

  // The button whose action is shown.
  let pressed;

  function showAction(action, contract) {
    const intent = contract?.intents.find((other) => other.name === action.name);
    const argument = (parameter) =>
      row(parameter.name, parameter.key ? JSON.stringify(action.context[parameter.key]) : parameter.source);
    pressed = Access.focused();
    byId("sent").classList.add("filled");
    byId("action").replaceChildren(
      element("pre", "", JSON.stringify({ version: "v0.9", action }, null, 2)),
      intent
        ? element("div", "bound", element("code", "call", intent.call), ...intent.parameters.map(argument))
        : "",
    );
    (isSheetUp() ? pressed : byId("sent")).scrollIntoView({ block: "nearest" });
  }

  // Where the Action panel stands below the screen, it rises over the foot of the page as a sheet.
  const narrow = matchMedia("(width < 1100px)");
  const placeAction = () => document.body.classList.toggle("below", narrow.matches || document.body.matches(".wide"));
  const isSheetUp = () => byId("sent").matches(".below .filled");

  function clearAction() {
    byId("sent").classList.remove("filled");
    byId("action").replaceChildren(element("p", "hint", "Press a button to see what it would send."));
  }

  function closeSheet() {
    if (byId("sent").contains(document.activeElement)) pressed?.focus();
    clearAction();
  }

  // A screen that grows, by a new row or a check's message, could push the focused control under the sheet.
  function keepFocusAboveSheet() {
    if (isSheetUp() && Access.focused().matches(":focus-visible")) Access.focused().scrollIntoView({ block: "nearest" });
  }

  function onEscape(event) {
    if (event.key !== "Escape" || byId("notices").open) return;
    if (isSheetUp() || !Access.closeDialogs()) closeSheet();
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

  // A browser may deny storage. The choice then lasts until the page is closed.
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  const SCHEME = "planish-scheme";
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = stored((storage) => storage.getItem(SCHEME));

  function setColours() {
    const dark = chosen ? chosen === "dark" : system.matches;
    document.documentElement.className = dark ? "a2ui-dark" : "a2ui-light";
    byId("scheme").textContent = dark ? "Light" : "Dark";
    byId("scheme").onclick = () => {
      chosen = dark ? "light" : "dark";
      stored((storage) => storage.setItem(SCHEME, chosen));
      setColours();
    };
  }

  narrow.onchange = placeAction;
  system.onchange = setColours;
  setColours();
  byId("close").onclick = closeSheet;
  addEventListener("keydown", onEscape);
  addEventListener("drawn", keepFocusAboveSheet);
  byId("title").textContent = gallery.title;
  byId("notices").querySelector("pre").textContent = gallery.notices;
  byId("licences").onclick = () => byId("notices").showModal();
  // The live preview replaces `gallery.entries` and calls `show`. At each `shown` event it may put a `screen` of its
  // own into #screens, and it plays later messages through that screen's `processor`.
  globalThis.Gallery = { gallery, element, address, link, screen, show };
  addEventListener("hashchange", () => {
    scrollTo(0, 0);
    document.querySelector("main").scrollTo(0, 0);
    show();
  });
  show();
})();
