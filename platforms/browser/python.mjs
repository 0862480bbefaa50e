// `node python.mjs SITE WHEELS SCRIPT-OR-MODULE...` runs Python as the site's Pyodide has it, with
// the wheels in a folder too, and with this folder's parent and the sample files mounted.
import { readdirSync } from "node:fs";
import { dirname } from "node:path";

const [site, wheels, ...command] = process.argv.slice(2);
const { loadPyodide } = await import(`${site}/static/pyodide/pyodide.mjs`);
const samples = process.env.PLYGROUND_SAMPLES;
const pyodide = await loadPyodide({ env: samples ? { PLYGROUND_SAMPLES: "/samples" } : {} });
if (samples) pyodide.mountNodeFS("/samples", samples);
const more = readdirSync(wheels).map((name) => `${wheels}/${name}`);
await pyodide.loadPackage(["plyground", "ipython", ...more], { messageCallback() {} });
pyodide.mountNodeFS(dirname(process.cwd()), dirname(process.cwd()));
pyodide.FS.chdir(process.cwd());
pyodide.globals.set("command", pyodide.toPy(command));
process.exit(
  pyodide.runPython(`
import runpy, sys, traceback

def run():
    sys.argv[:] = command[command[0] == "-m":]
    try:
        (runpy.run_module if command[0] == "-m" else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as exit:
        return int(exit.code or 0)
    except Exception:
        traceback.print_exc()
        return 1
    return 0

run()
`),
);
