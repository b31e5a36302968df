# Fails when docs/tools/ or the library's types differ from the tools' declarations.
node scripts/reference.js --check
node scripts/tool-types.js --check
