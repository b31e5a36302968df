import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { cli } from "./cli.ts";
import { scratch } from "./files.ts";

/** Starts `earth-agent serve` on a free port of loopback. */
export async function serve({ data, out = scratch(), flags = [], env }) {
  let child: import("node:child_process").ChildProcess;
  const folders = [data].flat().flatMap((folder) => ["--data", folder]);
  const onStart = (started) => {
    child = started;
  };
  const ended = cli(["serve", "--port", "0", "--json", "--out", out, ...folders, ...flags], { env, onStart });
  const failed = ended.then(({ stdout, stderr }) => Promise.reject(new Error(stdout + stderr)));
  const { url } = JSON.parse((await Promise.race([once(child.stdout, "data"), failed]))[0]);

  const get = async (path, values = {}) => (await fetch(`${url}api/${path}?${new URLSearchParams(values)}`)).json();
  const post = async (path, body = {}) =>
    (await fetch(`${url}api/${path}`, { method: "POST", body: JSON.stringify(body) })).json();
  return {
    url,
    out,
    get,
    post,
    /** Starts a run, and gives it as it was when it ended. */
    async finish(path, body) {
      const started = await post(`runs/${path}`, body);
      if (!started.id) throw new Error(started.message);
      const updates = await (await fetch(`${url}api/runs/${started.id}/updates`)).text();
      return JSON.parse(updates.trim().split("\n").at(-1).slice("data:".length));
    },
    /** With any headers, which fetch does not allow. */
    async raw(path, { body, ...options } = {}) {
      const sent = request(new URL(path, url), options);
      if (body) sent.write(body);
      const [response] = await once(sent.end(), "response");
      return { status: response.statusCode, headers: response.headers, text: await text(response) };
    },
    stop(signal = "SIGINT") {
      child.kill(signal);
      return ended;
    },
  };
}
