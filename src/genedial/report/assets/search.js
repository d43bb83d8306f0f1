// The gene search: unpacks a gene's values and draws them with its curve or interval.
const genes = report.genes;
const searchBox = document.getElementById("gene-search");
const matchList = document.getElementById("gene-matches");
const geneView = document.getElementById("gene-view");
const unpacked = new Map();

function unpack(text, Type) {
  if (!unpacked.has(text)) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(text, new Response(stream).arrayBuffer().then((buffer) => new Type(buffer)));
  }
  return unpacked.get(text);
}

const rowOf = async (text, Type, gene, width) => [...(await unpack(text, Type)).subarray(gene * width, (gene + 1) * width)];

async function valuesOf(packed, gene, width) {
  const [low, step] = await rowOf(packed.scale, Float32Array, gene, 2);
  return (await rowOf(packed.levels, Uint8Array, gene, width)).map((level) => (level === 255 ? null : low + level * step));
}

// The smoother is linear. A gap takes the value that the fit predicts there, as it did in the analysis.
async function curveOf(series, values) {
  const hat = await unpack(series.hat, Float32Array);
  const present = values.filter((value) => value !== null);
  const filled = values.map((value) => value ?? present[0]);
  const gaps = [...values.keys()].filter((place) => values[place] === null);
  for (let pass = 0; pass < 300; pass++) {
    for (const gap of gaps) {
      const weight = (place) => hat[gap * values.length + place];
      const others = filled.reduce((sum, value, place) => sum + (place === gap ? 0 : weight(place) * value), 0);
      if (weight(gap) < 0.9999) filled[gap] = others / (1 - weight(gap));
    }
  }
  const seen = series.times.filter((_, place) => values[place] !== null);
  const inside = (time) => time >= Math.min(...seen) && time <= Math.max(...seen);
  return series.grid.map((time, point) => (inside(time) ? filled.reduce((sum, value, place) => sum + value * series.to_curve[place][point], 0) : null));
}

const qText = (surprise) => `q = ${surprise > 3 ? (10 ** -surprise).toExponential(0) : (10 ** -surprise).toPrecision(2)}`;

async function seriesPanel(series, gene) {
  const [surprise, significant] = await rowOf(series.results, Float32Array, gene, 3);
  if (Number.isNaN(surprise)) return null;
  const values = await valuesOf(series, gene, series.times.length);
  const colour = significant ? report.palette[1] : "#777777";
  const group = series.kind === "subject" && series.group ? ` (${series.group})` : "";
  return {
    title: `${series.title}${group}, ${qText(surprise)}`, x_label: genes.time_label,
    y_label: { subject: "Expression (log2)", group: "Mean, centred (log2)", comparison: "Difference, centred (log2)" }[series.kind],
    marks: [{ kind: "line", x: series.grid, y: await curveOf(series, values), colour }, { kind: "points", x: series.times, y: values, colour, size: 6 }],
  };
}

async function contrastPanel(contrast, gene) {
  const [surprise, significant, ratio, lower, upper] = await rowOf(contrast.results, Float32Array, gene, 5);
  if (Number.isNaN(surprise)) return null;
  const values = await valuesOf(genes.slides, gene, genes.slides.count);
  const turned = (slide) => slide.cy3 !== slide.cy5 && (slide.cy3 === contrast.test || slide.cy5 === contrast.reference);
  const kind = (slide) => (slide.cy3 === slide.cy5 ? "calibration" : turned(slide) ? `${slide.cy3} (Cy3) / ${slide.cy5}` : `${slide.cy5} (Cy5) / ${slide.cy3}`);
  const kinds = [...new Set(contrast.slides.map(kind))];
  const marks = kinds.map((name, place) => {
    const own = contrast.slides.filter((slide) => kind(slide) === name && values[slide.column] !== null);
    return { kind: "points", x: own.map((_, index) => 1 + place + 0.3 * (index / own.length - 0.4)), size: 7, label: name, colour: report.palette[(place + 2) % 8],
      y: own.map((slide) => (turned(slide) ? -1 : 1) * values[slide.column]), text: own.map((slide) => slide.file) };
  });
  const colour = significant ? report.palette[1] : "#777777";
  return {
    title: `${contrast.name}: ${ratio.toFixed(2)} (${lower.toFixed(2)} to ${upper.toFixed(2)}), ${qText(surprise)}`,
    x_label: "", y_label: "log2 ratio", x_names: ["95% interval", ...kinds.map(() => "slides")],
    marks: [{ kind: "line", x: [-1, kinds.length + 1], y: [0, 0], colour: "#cccccc" }, { kind: "line", x: [0, 0], y: [lower, upper], colour },
      { kind: "points", x: [0], y: [ratio], colour, size: 9 }, ...marks],
  };
}

const geneLabel = (gene) => (genes.symbols[gene] && genes.symbols[gene] !== genes.ids[gene] ? `${genes.symbols[gene]} (${genes.ids[gene]})` : genes.ids[gene]);
let wanted;

async function showGene(gene) {
  wanted = gene;
  const drawn = [...genes.contrasts.map((contrast) => contrastPanel(contrast, gene)), ...genes.series.map((series) => seriesPanel(series, gene))];
  const panels = (await Promise.all(drawn)).filter(Boolean);
  if (wanted !== gene) return;
  clear(geneView);
  add(geneView, "h3", geneLabel(gene));
  add(geneView, "p", panels.length ? "Orange is significant; grey is not." : "This gene was not tested; left_out.tsv gives the reason.", "small");
  const grid = add(geneView, "div", "", panels.length > 3 ? "panels compact" : "panels");
  panels.forEach((panel) => addPanel(grid, panel, panel.x_names || panels.length < 4 ? 280 : 190));
}

function search(symbol) {
  const query = searchBox.value.trim().toLowerCase();
  const rank = (text) => (text.toLowerCase() === query ? 0 : text.toLowerCase().startsWith(query) ? 1 : text.toLowerCase().includes(query) ? 2 : 3);
  const ranks = genes.ids.map((id, gene) => Math.min(rank(id), rank(genes.symbols[gene])) - (symbol && genes.symbols[gene] === symbol ? 0.5 : 0));
  const matches = query ? [...ranks.keys()].filter((gene) => ranks[gene] < 2.5).sort((one, other) => ranks[one] - ranks[other]) : [];
  wanted = undefined;
  matchList.replaceChildren();
  if (matches.length > 1) matches.slice(0, 12).forEach((gene) => (add(matchList, "button", geneLabel(gene), "gene").onclick = () => showGene(gene)));
  if (matches.length) return showGene(matches[0]);
  clear(geneView);
  const partial = genes.ids.length < genes.total ? ` To stay small, this page holds the ${genes.ids.length} strongest of ${genes.total} genes; the tables hold all.` : "";
  if (query) add(geneView, "p", `No gene matches.${partial}`);
}

function openGene(id, symbol) {
  searchBox.value = id;
  search(symbol);
  document.getElementById("search").scrollIntoView();
}

searchBox.oninput = () => search();
document.body.dataset.ready = "true";
