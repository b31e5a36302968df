// Measures the first request and the summary of the data, in o200k tokens, over made-up Landsat series.
// Usage: node benchmarks/agent/prompt-size.js
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { ask, openToolbox } from "../../dist/index.js";

const RASTER = fileURLToPath(new URL("../../test/golden/inputs/landsat_dn.tif", import.meta.url));
const BANDS = ["QA_PIXEL", "ST_B10", "ST_EMIS", ...[1, 2, 3, 4, 5, 6, 7].map((band) => `SR_B${band}`)];

let request;
const server = createServer(async (incoming, response) => {
  request = await json(incoming);
  response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content: "Done." } }] }));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const model = { model: "compatible:m", baseUrl: `http://127.0.0.1:${server.address().port}/v1` };

console.log(`${openToolbox().tools().length} tools`);
for (const dates of [67, 1000]) {
  const data = mkdtempSync(join(tmpdir(), "prompt-size-"));
  for (let index = 0; index < dates; index++) {
    const day = new Date(Date.UTC(2014, 0, 1 + 4 * index)).toISOString().slice(0, 10).replaceAll("-", "");
    for (const band of BANDS) copyFileSync(RASTER, join(data, `LC08_L2SP_014032_${day}_${day}_02_T1_${band}.TIF`));
  }
  for (const allTools of [true, false]) {
    const { ms } = await ask("Was summer warmer than winter?", {
      ...model,
      allTools,
      data: [data],
      out: join(data, "out"),
    });
    const summary = /The data:\n(.*?)(\n\n|$)/s.exec(request.messages[0].content)[1];
    const sizes = `first request ${countTokens(JSON.stringify([request.messages, request.tools]))}, summary ${countTokens(summary)}`;
    console.log(`${dates * BANDS.length} files${allTools ? ", all tools" : ""}: ${sizes}; ${ms} ms`);
  }
  rmSync(data, { recursive: true });
}
server.close();
