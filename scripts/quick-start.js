// What the bundle does so that a command starts quickly. Start-up is a third of a short job.

/** Each stage of a call is one file, with all that it imports, since Node loads every file in a round of its own. */
const STAGES = {
  core: /src.(core.(errors|assets|secrets|text|collections)|engine.policy)\.ts$/,
  command: /src.cli.(options|terminal)\.ts$/,
  engine: /src.engine.engine\.ts$/,
  toolbox: /src.(kits.toolbox-of|toolbox.(declare.(tool|params)|call.batch))\.ts$/,
  statistics: /src.kits.paper.statistics.kit\.ts$/,
};

const skipUnusedBuiltins = {
  name: "skip-unused-builtins",
  // Commander loads child_process at once, for a kind of command that we do not have.
  transform: {
    filter: { id: /commander.lib.command\.js$/ },
    handler: (code) =>
      code.replace("require('node:child_process')", "{ get spawn() { return require('node:child_process').spawn; } }"),
  },
  // Importing a built-in module loads all that it would otherwise load on first use.
  renderChunk: (code) =>
    code.replace(
      /^import (\{[^}]*\}) from ("node:[^"]*");$/gm,
      (_, names, module) => `const ${names.replaceAll(" as ", ": ")} = process.getBuiltinModule(${module});`,
    ),
};

export const quickStart = {
  plugins: [skipUnusedBuiltins],
  outputOptions: {
    codeSplitting: {
      groups: Object.entries(STAGES).map(([name, test], order) => ({ name, test, priority: 9 - order })),
    },
  },
};
