// Bundles each src/**/NAME.entry.ts(x) into the package as NAME.js and NAME.css. Give names to build only those.
import { cpSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(root, "../web/kinesics_web/static");
const wanted = process.argv.slice(2);
const entryPoints = readdirSync(join(root, "src"), { recursive: true })
  .filter((file) => /\.entry\.tsx?$/.test(file))
  .map((file) => ({ in: join(root, "src", file), out: basename(file).split(".")[0] }))
  .filter((entry) => wanted.length === 0 || wanted.includes(entry.out));

const { outputFiles } = await build({ entryPoints, outdir, bundle: true, minify: true, format: "esm", write: false });

/** A running server must never read half a file. */
function replace(path, contents) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

mkdirSync(outdir, { recursive: true });
cpSync(join(root, "public"), outdir, { recursive: true });
for (const file of outputFiles) {
  replace(file.path, file.contents);
  replace(`${file.path}.gz`, gzipSync(file.contents));
}
