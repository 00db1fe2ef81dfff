// All that the gallery takes from npm.
export { basicCatalog } from "@a2ui/lit/v0_9";
export { renderMarkdown } from "@a2ui/markdown-it";
export { Catalog, MessageProcessor } from "@a2ui/web_core/v0_9";
export { setMarkdownRenderer } from "@a2ui/web_core/v0_9/basic_catalog";
