# Fails when docs/tools/ differs from the tools' declarations.
node scripts/reference.js --check
