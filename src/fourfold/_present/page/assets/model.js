// The figures in any state of the sliders. A prevalence of null is the sample's own.

for (const test of MODEL.tests) {
  test.threshold = fromJson(test.threshold);
  if (test.cuts) test.cuts.thresholds = test.cuts.thresholds.map(fromJson);
}

const say = (key, facts = {}) => MODEL.texts[key].replace(/\{(\w+)[^}]*\}/g, (_, name) => facts[name]);

const firstState = () => ({
  prevalence: MODEL.prevalence,
  rates: MODEL.rates && { ...MODEL.rates },
  thresholds: MODEL.tests.map((test) => test.threshold),
});

// As Ranking.held: higher is positive, in the scores' own precision.
function held(test, threshold) {
  const value = test.sign === "≥" ? threshold : -threshold;
  return test.cuts.isSingle ? Math.fround(value) : value;
}

// The most lenient cut that is at least as strict as the threshold; -1 if it calls nobody positive.
function placeOf(test, threshold) {
  return test.cuts.thresholds.findLastIndex((cut) => held(test, cut) >= held(test, threshold));
}

// The threshold itself where the page knows its table, and otherwise the nearest cut.
function snapped(test, threshold) {
  const { thresholds, isComplete } = test.cuts;
  const place = placeOf(test, threshold);
  if (isComplete || (place >= 0 && held(test, thresholds[place]) === held(test, threshold))) return threshold;
  const [stricter = thresholds[0], laxer = stricter] = [thresholds[place], thresholds[place + 1]];
  return Math.abs(laxer - threshold) < Math.abs(stricter - threshold) ? laxer : stricter;
}

// A table carries `decided`: the shares of each class that got a definite call.
function cellsAt({ cuts, decided }, place) {
  const [tp, fp] = place < 0 ? [0, 0] : [cuts.tp[place], cuts.fp[place]];
  return { tp, fn: cuts.positives - tp, fp, tn: cuts.negatives - fp, decided };
}

function cellsOf(state, index) {
  const test = MODEL.tests[index];
  if (state.rates) {
    // The share of positives that are caught comes first.
    const [caught, cleared] = Object.values(state.rates);
    return { tp: caught, fn: 1 - caught, fp: 1 - cleared, tn: cleared };
  }
  return test.cuts ? cellsAt(test, placeOf(test, state.thresholds[index])) : { ...test.cells, decided: test.decided };
}

// Intervals were worked out for the reported table, and hold for no other.
function isAsReported(index, cells) {
  const reported = MODEL.tests[index].cells;
  return MODEL.isReported && cells.tp === reported.tp && cells.fp === reported.fp;
}

// A prevalence is of everyone tested, so with indeterminate calls the table sums to less than 1.
function restated({ decided = [1, 1], ...cells }, prevalence) {
  if (prevalence === null) return cells;
  const positive = (prevalence * decided[0]) / (cells.tp + cells.fn);
  const negative = ((1 - prevalence) * decided[1]) / (cells.fp + cells.tn);
  return { tp: cells.tp * positive, fn: cells.fn * positive, fp: cells.fp * negative, tn: cells.tn * negative };
}

// The prevalence of a case-control sample means nothing, nor does any metric that moves with it.
const isMeaningless = (id, prevalence) => MODEL.metrics[id].moves && (prevalence ?? MODEL.samplePrevalence) === null;

function valueOf(id, cells, prevalence) {
  if (isMeaningless(id, prevalence)) return NaN;
  const { moves, range } = MODEL.metrics[id];
  const value = FORMULAS[id](moves ? restated(cells, prevalence) : cells);
  return Math.min(Math.max(value, fromJson(range[0])), fromJson(range[1]));
}

function intervalOf(index, id, cells, prevalence) {
  const wanted = MODEL.metrics[id].moves ? prevalence : null;
  const known = MODEL.tests[index].intervals.find((each) => each.prevalence === wanted);
  return known && isAsReported(index, cells) ? known.texts[id] : "";
}
