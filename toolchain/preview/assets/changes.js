// A comparison with a git ref: the list of what changed, and the marks and steps on two screens side by side.
const Changes = (() => {
  "use strict";
  const LEVELS = ["breaking", "warning", "safe"];
  const MOST_LINES = 12;
  const element = (...parts) => Gallery.element(...parts);
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const badge = (kind, text = kind) => element("span", `badge ${kind}`, text);
  const ownerOf = (change) => change.subject.split("/")[0];

  // Names stand between backticks, except within a quotation from a screen.
  function sentence(text) {
    const parts = text.includes("“") ? [text] : text.split("`");
    return parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
  }

  function described(subject, text) {
    const within = subject?.split("/").slice(1).join("/");
    return element("span", "words", within && element("code", "subject", within), " ", ...sentence(text));
  }

  // The list

  function list() {
    const { entries, comparison } = Gallery.gallery;
    const changes = Map.groupBy(comparison.changes, ownerOf);
    const screens = Map.groupBy(entries, (entry) => entry.group);
    const gravity = (id) => Math.min(...(changes.get(id) ?? []).map(({ level }) => LEVELS.indexOf(level)), LEVELS.length);
    const ids = [...new Set([...screens.keys(), ...changes.keys()])].sort((one, other) => gravity(one) - gravity(other));
    return element(
      "div",
      "changes",
      comparison.fault && element("p", "fault", ...sentence(comparison.fault.replace(/^t/, "T"))),
      totals(entries, comparison),
      ...ids.map((id) => owner(id, changes.get(id) ?? [], screens.get(id) ?? [])),
    );
  }

  function totals(entries, { changes, fault }) {
    if (!entries.length && !changes.length) {
      return element("p", "frame totals", fault ? "No screen changed." : "Nothing changed: no screen, and no contract.");
    }
    const byLevel = Map.groupBy(changes, (change) => change.level);
    const levels = LEVELS.filter((level) => byLevel.has(level));
    const differing = entries.filter((entry) => entry.differences.some((difference) => !difference.subject));
    return element(
      "p",
      "totals",
      element("span", "", differing.length ? `${counted(differing.length, "screen")} changed.` : "No screen changed."),
      !fault && element("span", "", changes.length ? "Contracts:" : "No contract changed."),
      ...levels.map((level) => badge(level, `${byLevel.get(level).length} ${level}`)),
    );
  }

  // The changes of one surface or bundle. What reads the same in several rows or cases gets one line.
  function owner(id, changes, entries) {
    const steps = entries.flatMap((entry) => entry.differences.map((difference, index) => ({ ...difference, entry, index })));
    const contractLines = changes
      .toSorted((one, other) => LEVELS.indexOf(one.level) - LEVELS.indexOf(other.level))
      .map(({ level, code, subject, message, excuse }) => {
        const marked = steps.filter((step) => step.subject === subject && step.text === message);
        const words = described(subject, message);
        words.append(" ", element("span", "note", excuse ? `${code} (${excuse})` : code));
        return element("li", "", badge(level), words, links(marked));
      });
    const alike = [...Map.groupBy(steps.filter((step) => !step.subject), (step) => step.text).values()];
    const screenLine = (same) => element("li", "", badge(same[0].kind), described(null, same[0].text), links(same));
    const rest = element("details", "", element("summary", "", `${alike.length - MOST_LINES} more`));
    const fillRest = () => rest.append(element("ul", "", ...alike.slice(MOST_LINES).map(screenLine)));
    rest.addEventListener("toggle", fillRest, { once: true });
    const title = entries[0]?.contract?.title;
    return element(
      "section",
      "frame",
      element("h2", "", title ?? id, " ", title && element("code", "", id)),
      contractLines.length && element("div", "", element("h3", "", "Contract"), element("ul", "", ...contractLines)),
      alike.length
        ? element(
            "div",
            "",
            element("h3", "", "Screens"),
            element("ul", "", ...alike.slice(0, MOST_LINES).map(screenLine)),
            alike.length > MOST_LINES && rest,
          )
        : element("p", "hint", "No screen looks different for it."),
    );
  }

  // Links to the first of the steps in each case.
  function links(steps) {
    const cases = [...Map.groupBy(steps, (step) => step.entry)].map(([entry, own]) => {
      const times = own.reduce((sum, step) => sum + step.rows, 0);
      return Gallery.link(`${Gallery.address(entry)}/${own[0].index + 1}`, false, entry.case, times > 1 && ` ×${times}`);
    });
    return element("span", "chips", ...cases);
  }

  // The screens

  const keyOf = ({ id, path }) => `${id} ${path}`;

  // One of the two screens. `side` is the key of its spots in a difference.
  class Pane {
    constructor(figure, side, differences) {
      this.frame = figure.querySelector(".frame");
      this.frame.tabIndex = 0;
      this.marked = [];
      this.side = side;
      this.differences = differences;
    }

    // The elements of the components that are drawn now, by the key of their spot.
    elements() {
      const all = this.frame.querySelector("a2ui-surface")?.shadowRoot?.querySelectorAll("*") ?? [];
      const components = [...all].filter((node) => node.context?.componentModel);
      const spotOf = ({ context }) => ({ id: context.componentModel.id, path: context.dataContext.path });
      return new Map(components.map((node) => [keyOf(spotOf(node)), node]));
    }

    // Marks every change, and returns the first element of the current one. A closed dialog is marked on its button.
    mark(current) {
      const elements = this.elements();
      const buttonOf = (dialog) => dialog && elements.get(keyOf(dialog))?.querySelector(".a2ui-modal-trigger");
      const find = (spot) => {
        const node = elements.get(keyOf(spot));
        return node ? Access.boxOf(node) : (buttonOf(spot.dialog) ?? []);
      };
      for (const node of this.marked) {
        delete node.dataset.change;
        delete node.dataset.current;
      }
      this.marked = [];
      for (const difference of this.differences) {
        for (const node of difference[this.side].flatMap(find)) {
          if (!("current" in node.dataset)) node.dataset.change = difference.kind;
          if (difference === current) node.dataset.current = "";
          this.marked.push(node);
        }
      }
      return current[this.side].flatMap(find)[0];
    }

    // Opens the dialog at the spot, and closes any other.
    open(spot) {
      const modals = [...this.elements()].filter(([, node]) => node.localName === "a2ui-modal");
      for (const [key, modal] of modals) modal.isOpen = Boolean(spot) && key === keyOf(spot);
    }
  }

  const nextFrame = () => new Promise(requestAnimationFrame);

  // The dialog that holds the whole of a change on one side, or else on the other.
  function dialogOf(own, other) {
    const spots = own.length ? own : other;
    return spots.every((spot) => spot.dialog) ? spots[0]?.dialog : null;
  }

  async function reveal(panes, difference) {
    await nextFrame();
    const [before, after] = panes;
    before.open(dialogOf(difference.before, difference.after));
    after.open(dialogOf(difference.after, difference.before));
    await nextFrame();
    const top = scrollY;
    const found = panes.map((pane) => pane.mark(difference));
    for (const node of found.filter(Boolean)) node.scrollIntoView({ block: "center", inline: "center" });
    scrollTo(0, top);
    document.getElementById("screens").scrollIntoView({ block: "nearest" });
    // What was added or removed has no spot on one side, which then shows the same stretch as the other.
    if (found[0] && !found[1]) after.frame.scrollTop = before.frame.scrollTop;
    if (found[1] && !found[0]) before.frame.scrollTop = after.frame.scrollTop;
  }

  function whereabouts({ before, after, rows, subject }) {
    const spot = after[0] ?? before[0];
    const indexes = spot?.path.match(/(?<=\/rows_[^/]+\/)\d+/g) ?? [];
    const row = indexes.length && `row ${indexes.map((index) => Number(index) + 1).join(".")}`;
    const places = [rows > 1 ? `in ${rows} rows` : !subject && row, spot?.dialog && "in a dialog"];
    return places.filter(Boolean).join(", ");
  }

  // Marks the changes on both figures, and returns the bar that steps through them, starting at step `first`.
  function steps(entry, figures, first) {
    const { differences } = entry;
    const panes = ["before", "after"].map((side, index) => new Pane(figures[index], side, differences));
    let index = differences[first - 1] ? first - 1 : 0;
    const status = element("p", "status");
    status.role = "status";

    function go(step) {
      index = (step + differences.length) % differences.length;
      const difference = differences[index];
      const words = described(difference.subject, difference.text);
      words.append(" ", element("span", "note", whereabouts(difference)));
      const kind = badge(difference.kind, difference.subject ? "contract" : difference.kind);
      status.replaceChildren(element("span", "count", `${index + 1} of ${differences.length}`), kind, words);
      reveal(panes, difference);
    }

    function button(label, by) {
      const node = element("button", "", label);
      node.onclick = () => {
        go(index + by);
        history.replaceState(null, "", `${Gallery.address(entry)}/${index + 1}`);
      };
      return node;
    }

    panes.forEach((pane) => pane.frame.addEventListener("drawn", () => pane.mark(differences[index])));
    go(index);
    const turn = element("span", "turn", button("Previous", -1), button("Next", 1));
    return element("div", "steps", status, differences.length > 1 && turn);
  }

  return { list, steps };
})();
