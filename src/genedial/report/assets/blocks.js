// Draws the report's sections. Users' text enters the page only as text nodes, or escaped for Plotly.
const report = JSON.parse(document.getElementById("report-data").textContent);
const tablesSource = JSON.parse(document.getElementById("tables-library").textContent);
const { default: DataTable } = await import("data:text/javascript;charset=utf-8," + encodeURIComponent(tablesSource));

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const escaped = (text) => String(text).replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function trace(mark) {
  const base = { x: mark.x, y: mark.y, name: escaped(mark.label ?? ""), showlegend: Boolean(mark.label), hoverinfo: "x+y" };
  switch (mark.kind) {
    case "points":
      return { ...base, mode: "markers", text: mark.text?.map(escaped), hoverinfo: mark.text ? "text" : "x+y",
        marker: { color: mark.colour, size: mark.size, opacity: mark.x.length > 50 ? 0.7 : 1, line: { width: 0 } } };
    case "line":
      return { ...base, mode: "lines", line: { color: mark.colour, width: 2, dash: mark.dashed ? "dash" : "solid" } };
    case "band":
      return { ...base, x: [...mark.x, ...[...mark.x].reverse()], y: [...mark.y, ...[...mark.upper].reverse()],
        mode: "none", fill: "toself", fillcolor: mark.colour + "2e", hoverinfo: "skip" };
    case "bars":
      return { ...base, type: "bar", marker: { color: mark.colour } };
    case "image":
      return { ...base, type: "heatmap", z: mark.z, zmin: mark.z_range[0], zmax: mark.z_range[1], showlegend: false,
        colorscale: mark.colours.map((colour, place) => [place / 2, colour]), hoverinfo: "x+y+z",
        colorbar: { title: { text: base.name }, thickness: 10, len: 0.7, outlinewidth: 0 } };
  }
}

function axis(label, names, fromTop, grid) {
  const plain = { title: { text: escaped(label), standoff: 6 }, automargin: true, zeroline: false, showline: true,
    showgrid: Boolean(grid), linecolor: "#888", ticks: "outside", tickcolor: "#888" };
  if (!names) return label === "K" ? { ...plain, tickformat: "d" } : plain;
  const range = [-0.6, names.length - 0.4];
  return { ...plain, tickvals: names.map((_, place) => place), ticktext: names.map(escaped), tickfont: { size: 11 },
    range: fromTop ? range.reverse() : range, ...(grid && !fromTop && { tickangle: -90 }) };
}

// A panel is drawn when it nears the screen, so the page opens at once however many there are.
const waiting = new WeakMap();
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    waiting.get(target)();
  }
}, { rootMargin: "400px" });

function addPanel(parent, panel, height = 320) {
  const cell = add(parent, "div", "", panel.wide ? "wide" : "");
  add(cell, "h4", panel.title);
  const plot = add(cell, "div");
  plot.style.height = `${panel.wide ? 260 + 20 * panel.y_names.length : height}px`;
  if (panel.wide) plot.style.width = `${520 + 18 * panel.x_names.length}px`;
  const layout = {
    margin: { l: 50, r: 10, t: 8, b: 42 }, font: { family: "system-ui, sans-serif", size: 12 }, barmode: "overlay",
    xaxis: axis(panel.x_label, panel.x_names, false, panel.wide), showlegend: true, dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    yaxis: { ...axis(panel.y_label, panel.y_names, true, panel.wide), ...(panel.square && { scaleanchor: "x" }) },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", font: { size: 11 } },
  };
  waiting.set(plot, () => Plotly.newPlot(plot, panel.marks.map(trace), layout, { responsive: true, displayModeBar: false }));
  watcher.observe(plot);
}

function cellContent(value, heading, row, table) {
  if (typeof value === "number") {
    const tiny = value !== 0 && Math.abs(value) < 0.001;
    return tiny ? value.toExponential(1) : Number.isInteger(value) ? value.toLocaleString("en") : String(Number(value.toPrecision(3)));
  }
  const holder = document.createElement("span");
  if (heading === "Gene") {
    add(holder, "button", value, "gene").onclick = () => openGene(value, row[table.columns.indexOf("Gene") + 1]);
  } else if (value?.length > 40 && ["Genes", "Similar terms"].includes(heading)) {
    const details = add(holder, "details");
    add(details, "summary", value.slice(0, 20) + "…");
    add(details, "div", value);
  } else {
    holder.textContent = value ?? "";
    if (value?.length > 24) holder.className = "long";
  }
  return holder;
}

function addTable(parent, table) {
  const many = table.rows.length > 10;
  const columns = table.columns.map((heading) => ({
    title: escaped(heading),
    render: (value, purpose, row) => (purpose === "display" ? cellContent(value, heading, row, table) : value),
  }));
  new DataTable(add(add(parent, "div", "", columns.length < 5 ? "table narrow" : "table"), "table", "", "stripe"), {
    data: table.rows, columns, order: [], autoWidth: false, paging: table.rows.length > 20, searching: many, info: table.rows.length > 20,
    language: { search: "Filter:" },
  });
}

function addBlocks(parent, blocks) {
  for (const block of blocks) {
    if (block.type === "text") {
      add(parent, "p", block.text);
      continue;
    }
    add(parent, "h3", block.title);
    if (block.type === "table") {
      addTable(parent, block);
    } else {
      const grid = add(parent, "div", "", block.panels.length === 4 ? "panels pairs" : "panels");
      block.panels.forEach((panel) => addPanel(grid, panel));
    }
    add(parent, "p", block.caption ?? block.note, "small");
  }
}

function clear(holder) {
  holder.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
  holder.replaceChildren();
}

report.sections.forEach((section, index) => {
  const element = document.getElementById(`section-${index}`);
  addBlocks(element, section.blocks);
  const names = Object.keys(section.choices);
  if (!names.length) return;
  const menu = names.length > 1 ? add(add(element, "label", `Choose one of ${names.length}: `, "choice"), "select") : document.createElement("select");
  names.forEach((name) => menu.add(new Option(name, name, false, name === section.first)));
  const holder = add(element, "div");
  menu.onchange = () => {
    clear(holder);
    addBlocks(holder, section.choices[menu.value]);
  };
  menu.onchange();
});
