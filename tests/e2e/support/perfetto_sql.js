// node perfetto_sql.js FOLDER: Perfetto's trace processor, as its web viewer ships it, on pipes.
// Standard input holds one TraceProcessorRpcStream, and standard output gets the replies.
'use strict';
const {readFileSync} = require('node:fs');
const {join} = require('node:path');

const inFolder = name => readFileSync(join(process.argv[2], name));

// The bundle is a web worker's script, which fetches the WebAssembly that lies beside it.
Object.assign(globalThis, {
  self: globalThis,
  location: {href: ''},
  importScripts: () => {},
  XMLHttpRequest: function () {
    return {open() {}, send() {}, response: new Uint8Array(inFolder('trace_processor.wasm')).buffer};
  },
});
console.log = console.warn = console.error = () => {};
new Function('process', 'require', 'module', inFolder('engine_bundle.js').toString())();

setImmediate(() => {
  const channel = {postMessage: reply => process.stdout.write(Buffer.from(reply))};
  self.onmessage({data: channel});
  channel.onmessage({data: new Uint8Array(readFileSync(0))});
});
