// The rows of charts/datasets.py, for any state of the sliders.

const finite = (value) => (Number.isFinite(value) ? value : null);

function rowOf(test, cells, prevalence, threshold, order = 0) {
  const row = { test, order, threshold: finite(threshold), prevalence: prevalence ?? MODEL.samplePrevalence };
  for (const [id, { column }] of Object.entries(MODEL.metrics)) row[column] = finite(valueOf(id, cells, prevalence));
  return row;
}

const DATASETS = {
  point(state, index) {
    const cells = cellsOf(state, index);
    const row = rowOf(index, cells, state.prevalence, state.thresholds[index]);
    const expected = restated(cells, state.prevalence);
    const total = expected.tp + expected.fn + expected.fp + expected.tn;
    for (const [name, cell] of Object.entries(expected)) row[name] = finite(cell / total);
    return [row];
  },

  curve(state, index) {
    const test = MODEL.tests[index];
    return [null, ...test.cuts.thresholds].map((threshold, order) =>
      rowOf(index, cellsAt(test, order - 1), state.prevalence, threshold, order),
    );
  },

  sweep(state, index) {
    const cells = cellsOf(state, index);
    const { decided } = MODEL.tests[index];
    return MODEL.grid.map((prevalence) => {
      const [positives, negatives] = [prevalence * decided[0], (1 - prevalence) * decided[1]];
      const baseline = Math.max(positives, negatives) / (positives + negatives);
      return { ...rowOf(index, cells, prevalence, state.thresholds[index]), baseline };
    });
  },

  bands(state, index) {
    // Copies, because Vega marks the rows that it has seen.
    return isAsReported(index, cellsOf(state, index)) ? MODEL.tests[index].bands.map((row) => ({ ...row })) : [];
  },
};
