// Bundles the script on standard input with the packages of the working directory.
// Prints {script, notices} as JSON.
const fs = require("node:fs");
const path = require("node:path");
const esbuild = require(path.resolve("node_modules/esbuild"));

function notice(folder) {
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (!texts.length) throw new Error(`${name} ships no licence text`);
  return [`== ${name} ${version} (${license}) ==`, ...texts.sort().map(read)].join("\n\n");
}

const { outputFiles, metafile } = esbuild.buildSync({
  stdin: { contents: fs.readFileSync(0, "utf8"), resolveDir: process.cwd() },
  bundle: true,
  minify: true,
  format: "iife",
  globalName: "A2UI",
  target: "es2022",
  legalComments: "eof",
  metafile: true,
  write: false,
});
const folders = Object.keys(metafile.inputs).flatMap(
  (input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(folders)].sort().map(notice).join("\n\n\n");
process.stdout.write(JSON.stringify({ script: outputFiles[0].text, notices }));
