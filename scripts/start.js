// `npm start` is `earth-agent ask` where it is given data, and otherwise `earth-agent demo`.
const args = process.argv.slice(2);
process.argv.splice(2, 0, args.some((arg) => /^--data(=|$)/.test(arg)) ? "ask" : "demo");
// npm runs scripts in the package's folder, but the user's paths are relative to where they typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../bin/earth-agent.js");
