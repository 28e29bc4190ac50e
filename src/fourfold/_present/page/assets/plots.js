// Draws the charts. `rowsOf(name, test)` gives the rows of those that follow the sliders.

const MODEL = JSON.parse(document.getElementById("model").textContent);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
document.documentElement.classList.add("scripts");

const EMBEDDING = {
  mode: "vega-lite",
  renderer: "svg",
  // Vega then interprets its expressions, since the page's policy forbids eval.
  ast: true,
  // Errors alone: it would warn of any layer that is empty for now, such as a dot whose value is undefined.
  logLevel: 1,
  actions: false,
  tooltip: false,
  defaultStyle: false,
};

async function drawPlot(plot, place, rowsOf) {
  const names = new Set(plot.isLive ? plot.spec.layer.map((layer) => layer.data.name).filter(Boolean) : []);
  const datasets = {};
  plot.drawn ??= {};
  for (const name of names) {
    const rows = plot.tests.flatMap((index) => rowsOf(name, index));
    // Most moves change one layer of a plot, and redrawing the others is what takes the time.
    const text = JSON.stringify(rows);
    if (text !== plot.drawn[name]) datasets[name] = rows;
    plot.drawn[name] = text;
  }
  if (plot.view) {
    for (const [name, rows] of Object.entries(datasets)) plot.view.data(name, rows);
    await plot.view.runAsync();
  } else {
    plot.view = (await vegaEmbed(`#plot-${place}`, { ...plot.spec, datasets }, EMBEDDING)).view;
  }
}

const setBusy = (isBusy) => all("#explore, .plots").forEach((each) => each.setAttribute("aria-busy", isBusy));
let isDrawing = false;
let isOutdated = false;

async function showPlots(rowsOf) {
  isOutdated = true;
  if (isDrawing) return;
  isDrawing = true;
  setBusy(true);
  try {
    while (isOutdated) {
      isOutdated = false;
      for (const [place, plot] of MODEL.plots.entries()) {
        // A pause between plots lets the slider move on.
        await new Promise((resume) => setTimeout(resume));
        if (plot.isLive || !plot.view) await drawPlot(plot, place, rowsOf);
      }
    }
  } finally {
    isDrawing = false;
    setBusy(false);
  }
}
