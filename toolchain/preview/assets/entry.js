// All that the gallery takes from npm, and the element that draws a surface.
import { A2uiModal, ComponentContext } from "@a2ui/web_core/v0_9";
import { A2uiLitElement, renderA2uiNode } from "@a2ui/web_core/v0_9/universal";
import { html, LitElement } from "lit";

export { renderMarkdown } from "@a2ui/markdown-it";
export { Catalog, MessageProcessor } from "@a2ui/web_core/v0_9";
export { basicCatalog, setMarkdownRenderer } from "@a2ui/web_core/v0_9/basic_catalog";

// A modal dialog would make the rest of the page inert: the Action panel, and the other screen of a comparison.
customElements.define(
  A2uiModal.tagName,
  class extends A2uiModal.element {
    updated(changed) {
      this.querySelector(":scope > * > dialog")?.setAttribute("open", "");
      super.updated(changed);
    }
  },
);

customElements.define(
  "a2ui-surface",
  class extends LitElement {
    render() {
      return renderA2uiNode(new ComponentContext(this.surface, "root", "/"), this.surface.defaultCatalog);
    }
  },
);
