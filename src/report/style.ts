import { Markup } from "../core/markup.ts";

export const STYLE = new Markup(`
:root { color-scheme: light dark; --page: #fff; --ink: #1c2430; --soft: #566170; --line: #d9dee4; --panel: #f4f6f8;
  --link: #0a5fa8; --doubt: #8a5200; --doubt-panel: #fff5e0; --bad: #b3261e; --bad-panel: #fdeeec; }
@media screen and (prefers-color-scheme: dark) { :root { --page: #12161c; --ink: #e6eaf0; --soft: #9fabba; --line: #2e3743;
  --panel: #1b212a; --link: #7dbcf5; --doubt: #f0be6a; --doubt-panel: #2e2412; --bad: #ff958c; --bad-panel: #331a18; } }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 69rem; padding: 2.5rem 1rem 3rem; background: var(--page); color: var(--ink);
  font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: .3rem 0 .6rem; font-size: clamp(1.15rem, 3vw, 1.6rem); line-height: 1.25; white-space: pre-wrap; }
h2 { margin: 2.4rem 0 .8rem; font-size: 1.2rem; } h3 { margin: 0; font-size: 1rem; } p { margin: .4rem 0; }
a { color: var(--link); text-underline-offset: .18em; }
code, pre { font: .85em/1.45 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: .4rem 0; padding: .7rem .9rem; border-radius: 6px; background: var(--panel); white-space: pre-wrap; }
.soft, figcaption, summary, footer { color: var(--soft); font-size: .875rem; }
.brand { color: var(--soft); font-size: .8rem; font-weight: 600; letter-spacing: .06em; text-transform: uppercase; }
.answer, .notice { margin: 1rem 0; padding: .9rem 1.1rem; border-left: 4px solid var(--link); border-radius: 0 6px 6px 0;
  background: var(--panel); white-space: pre-wrap; }
.answer a { font-weight: 600; }
.notice { border-color: var(--doubt); background: var(--doubt-panel); }
.notice.reproduced { border-color: var(--link); background: var(--panel); }
.notice.failed { border-color: var(--bad); background: var(--bad-panel); }
mark { padding: 0 .15em; background: var(--doubt-panel); color: var(--doubt); text-decoration: underline wavy; }
.doubt { color: var(--doubt); } .bad { color: var(--bad); }
.figures { display: grid; grid-template-columns: 1fr 1fr; gap: 1.2rem; margin-top: 1.5rem; }
@media screen and (max-width: 46rem) { .figures { grid-template-columns: 1fr; } }
figure { margin: 0; } figcaption { margin-top: .35rem; }
figure img { display: block; width: 100%; border: 1px solid var(--line); border-radius: 6px;
  background: repeating-conic-gradient(#d3d8de 0 25%, #eceff2 0 50%) 0 0 / 8px 8px; print-color-adjust: exact; }
ul { margin: 0; padding-left: 1.2rem; } li { margin: .3rem 0; }
.step { margin: .6rem 0; padding: .7rem .9rem; border: 1px solid var(--line); border-radius: 6px; scroll-margin: 1rem; }
.step:target { border-color: var(--link); box-shadow: 0 0 0 2px var(--link); }
.step header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .6rem; } .step header .soft { margin-left: auto; }
.step p { font-size: .925rem; } .remark { color: var(--soft); font-style: italic; white-space: pre-wrap; }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .1rem .9rem; align-items: baseline; margin: .4rem 0; font-size: .925rem; }
dt { color: var(--soft); } dd { margin: 0; } dt.result { color: var(--ink); font-weight: 600; }
summary { width: fit-content; cursor: pointer; }
table { width: 100%; margin: .4rem 0; border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .8rem .2rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
.scrolls { overflow-x: auto; } @media screen { table { overflow-wrap: normal; } }
.method { margin: .8rem 0; } .method p { margin: .1rem 0; font-size: .925rem; }
footer { margin-top: 2.5rem; padding-top: .8rem; border-top: 1px solid var(--line); }
@page { margin: 16mm; }
@media print {
  html { font-size: 13px; } body { max-width: none; padding: 0; font-size: 1rem; } h1 { font-size: 1.4rem; }
  figure, .step, .method, tr, pre { break-inside: avoid; } h2, h3 { break-after: avoid; }
  a { color: inherit; text-decoration: none; } th, td { padding-block: 0; }
  .answer a::after { content: " [" attr(data-step) "]"; color: var(--soft); font-size: .72em; font-weight: 400; }
  .step details:not([open]), .inputs summary { display: none; }
  .inputs::details-content { content-visibility: visible; }
}`);
